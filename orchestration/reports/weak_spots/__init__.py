"""Where one failure is enough, or the records contradict each other (docs/weak-spots.md)."""
