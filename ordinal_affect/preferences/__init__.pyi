from .accuracy import accuracy_by_group as accuracy_by_group
from .accuracy import pairwise_accuracy as pairwise_accuracy
from .checks import check_preferences as check_preferences
from .container import Preferences as Preferences
from .container import load_preferences as load_preferences
from .split import SubjectSplit as SubjectSplit
from .summary import PreferenceSummary as PreferenceSummary
