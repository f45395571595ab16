"""Weighted regularised matrix factorisation (Hu, Koren and Volinsky, 2008), through implicit."""

from dataclasses import dataclass
from typing import Self

from implicit.cpu.als import AlternatingLeastSquares
from implicit.recommender_base import ModelFitError
from scipy.sparse import csr_matrix

from ..protocol import TrainingData
from .shared import FactorModel


@dataclass
class Wrmf(FactorModel):
    """Fits 1 to each interaction with confidence 1 + alpha, and 0 to the rest with confidence 1."""

    factors: int = 16
    epochs: int = 15
    regularization: float = 10.0
    alpha: float = 1.0

    def fit(self, data: TrainingData) -> Self:
        model = AlternatingLeastSquares(
            factors=self.factors,
            regularization=self.regularization,
            alpha=1 + self.alpha,  # implicit's alpha is the whole confidence.
            iterations=self.epochs,
            num_threads=data.threads,
            random_state=data.seed,
        )
        try:
            model.fit(csr_matrix(data.interactions), show_progress=False)
        except ModelFitError as error:
            raise FloatingPointError from error
        self.keep(model.user_factors, model.item_factors)
        return self
