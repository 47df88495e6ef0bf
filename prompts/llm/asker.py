"""The old names, until their last importer has moved to `client` and `budget`."""

from tagwright.prompts.llm.budget import Budget, OverBudget
from tagwright.prompts.llm.client import CachedClient as Asker

__all__ = ["Asker", "Budget", "OverBudget"]
