import json, os

_K = json.loads(os.environ.get("KNOBS", "{}"))


def K(name, default):
    return _K.get(name, default)
