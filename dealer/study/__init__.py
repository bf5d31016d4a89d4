"""What does this strategy earn under these rules?

from dealer.study import study

study(["basic", "hi-lo"], "vegas", rounds=10**8, seed=1)
"""

from dealer.study.simulation.results import CountResult, Result, Sessions
from dealer.study.simulation.run import Study, study

__all__ = ["CountResult", "Result", "Sessions", "Study", "study"]
