"""Why a skill fails: a catalog in, findings out."""
