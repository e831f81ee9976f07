"""Sparse rows to ranked labels.

`interface` says what a learner is. The main model is the package `stacking`. The modules beside it
are the papers' learners, each a scikit-learn estimator, which `papers` puts behind that interface.
"""
