"""Which skills a prompt points to, judged by what the model is really sent."""
