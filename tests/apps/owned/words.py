def ids(ada):
    return {"language": "zh-hans"}
