"""Questions that are asked once, and answered whenever NetBox changes or their time comes. See docs/watches.md.

wish, schedule -> offer -> registry -> watcher -+-> looks: log_cursor -> batch, placing -> feeds -> change_posts
                                                +-> runs: dates -> results -> result_posts
"""
