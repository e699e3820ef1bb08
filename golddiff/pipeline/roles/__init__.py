"""What models add to a build. It all runs in the driver, so workers need no key and no endpoint."""
