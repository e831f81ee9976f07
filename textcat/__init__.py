"""Multi-label text categorization with BP-MLL networks."""

__version__ = "0.1.0"
