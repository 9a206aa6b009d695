"""Valid values of settings that several estimators share, in scikit-learn's form."""

from numbers import Integral, Real

from taxasift.estimators.sklearn_private import Interval, StrOptions

COUNT = Interval(Integral, 1, None, closed="left")
CLASS_WEIGHT = {"class_weight": [StrOptions({"balanced"}), dict, None]}
LEARNING_RATE = {"learning_rate": [Interval(Real, 0, None, closed="neither")]}
