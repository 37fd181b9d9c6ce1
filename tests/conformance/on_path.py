"""Importing this lets the scripts of this folder use the helpers of the other tests."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
