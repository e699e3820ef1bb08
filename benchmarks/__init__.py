"""`make bench`: measures the targets, each beside its peer or baseline from the same run."""
