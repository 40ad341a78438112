from .planning.analysis import plan_study as plan_study
from .planning.result import StudyPlan as StudyPlan
