"""The terminal app."""

import os

# Read when Textual is imported. Most keys paint twice, the cursor and then the view, with one
# frame's wait between.
os.environ.setdefault("TEXTUAL_FPS", "240")
