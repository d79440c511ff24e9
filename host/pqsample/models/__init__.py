"""Reference models, written from the algorithms. They check a device and never answer for one."""
