proc_sources = files('cgroup.c', 'process.c', 'system.c')
