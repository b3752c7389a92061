"""Share tasks among cores or machines, and keep their outcomes so that a run can be resumed."""
