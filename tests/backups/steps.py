def done(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def refusal(result):
    assert (result.returncode, result.stderr.count("Error: "), "Traceback" in result.stderr) == (1, 1, False), result
    return result.stderr
