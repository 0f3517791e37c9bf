"""From values to styled lines. Styles are roles, such as `muted`, that the theme gives a colour."""
