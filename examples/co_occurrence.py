"""A recommender of your own. In audit_algorithms:

mine: {type: "examples.co_occurrence:CoOccurrence", damping: [0, 0.5]}
"""

from dataclasses import dataclass

import numpy as np
from bias_audit.training.protocol import TrainingData


@dataclass
class CoOccurrence:
    """Scores an item by how often it is chosen together with the user's items."""

    damping: float = 0.5

    def fit(self, data: TrainingData) -> None:
        self.history = data.interactions
        self.together = self.history.T @ self.history
        self.popularity = np.maximum(self.history.sum(axis=0), 1)

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        counts = (self.history[user_indices] @ self.together).toarray()
        return counts / self.popularity**self.damping
