# The user's own modules and packages.

# %% modules_and_packages
import sys
import tempfile
from pathlib import Path

root = Path(tempfile.mkdtemp())
files = {
    "own_helpers.py": "print('loading', __name__)\nLIMIT = 3\n_private = 1\ndef limit(): return LIMIT\n",
    "own_package/__init__.py": "from .steps import clean\n__all__ = ['clean']\n",
    "own_package/steps.py": "from . import shared\ndef clean(): return shared.NAME\nclass Step: pass\n",
    "own_package/shared.py": "import own_package\nNAME = __name__\n",
    "own_package/bare/deep.py": "from ..shared import NAME\n",
    "own_broken.py": "raise ValueError('at import')\n",
}
for name, text in files.items():
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)
sys.path.insert(0, str(root))

import own_helpers
import own_helpers as again
import own_package.bare.deep
from own_helpers import *
from own_package import *

own_helpers.LIMIT = 4
print(again is own_helpers, LIMIT, limit(), "_private" in globals(), Path(own_helpers.__file__).name)
print(clean(), own_package.bare.deep.NAME, own_package.steps.Step)
for _ in range(2):
    try:
        import own_broken
    except ValueError as error:
        print(error)
try:
    from own_helpers import absent
except ImportError as error:
    print(type(error).__name__)
