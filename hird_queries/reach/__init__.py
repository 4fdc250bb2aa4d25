"""Who refers to whom, and by which calls an effect comes about. It knows nothing of Erlang."""
