sources += files('arena.c', 'base64.c', 'buf.c', 'date.c', 'map.c', 'status.c', 'str.c', 'utf8.c')
vector_sources += files('scan.c')
