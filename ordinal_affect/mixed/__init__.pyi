from .analysis import mixed_model as mixed_model
from .formula import quoted as quoted
from .result import MixedModel as MixedModel
