"""One turn and the thread around it: its subject, its history and the choices put to the person."""
