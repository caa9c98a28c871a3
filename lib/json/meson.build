sources += files('lexer.c', 'parse.c', 'preview.c', 'shape_learn.c', 'text.c', 'value.c', 'write.c')
vector_sources += files('layout.c', 'scan.c', 'scan_escape.c', 'shape_match.c')
