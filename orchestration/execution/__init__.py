"""From a plan to a reply: resolves its names, runs its steps, and pages or exports the result."""
