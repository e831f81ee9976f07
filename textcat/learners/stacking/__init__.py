"""The main model: two base models, and a reranker stacked on their out-of-fold scores.

`model` labels, with `base_models` and `meta_features`. `learner` trains, with the `train_` modules.
"""
