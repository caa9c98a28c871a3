suites += {'neutral': {'sources': files('../turn/replies.c', '../turn/rig.c', 'json.c')}}
