import re

import pytest

from skillhub.tools.sandbox import jail, placeholders

VALUES = [
    "",
    "two  words",
    "it's",
    '"',
    "\\",
    "$(echo ran)",
    "`echo ran`",
    "; echo ran #",
    "/*",
    "a\nEOF\nb",
    "{v} $HOME é",
]
# Each prints the value between < and >.
PLACES = [
    "printf '<%s>' {v}",
    "printf %s '<'{v}'>'",
    'printf %s "<{v}>"',
    "printf %s '<{v}>'",
    "printf '<%s>' '{v}'",
    'printf %s "$(printf "<%s>" {v})"',
    "printf %s \"$(printf %s '<{v}>')\"",
    'printf %s "`printf "<%s>" {v}`"',
    ': "it\'s" \\\' \'"\'; printf "<%s>" {v}',
    "# it's {other}\nprintf '<%s>' {v} # \"",
    ": a#'b' ${#HOME} $((1 << (2))); printf '<%s>' {v}",
    'printf %s "$(case a in a) printf "<%s>" {v};; esac)"',
    'printf %s "${unset:-<{v}>}"',
    "f() { printf '<%s>' {v}; }; set -- x; f y",
    "x={v}; printf '<%s>' \"$x\"",
    "cat <<EOF\n<{v}>\nEOF",
    "cat <<-'EOF' | cat\n\t<{v}>\n\tEOF",
    ": <<A; cat <<\\B\nit's\nA\n<{v}>\nB\n: '{v}'",
    'sh -c \'printf "<%s>" "$1"\' sh {v}',
]


def output_of(command, **arguments):
    template = placeholders.read(command, list(arguments))
    return jail.run(jail.Job(template.script, "dash", template.environment(arguments)), 20).output.text


@pytest.mark.parametrize("command", PLACES)
def test_a_value_is_data_wherever_it_stands(bubblewrap, command):
    assert [output_of(command, v=value) for value in VALUES] == [f"<{value}>" for value in VALUES]


def test_the_rest_of_the_command_keeps_its_meaning(bubblewrap):
    assert (
        output_of("echo {v} | awk '{print}' | grep -E a\\{2\\}; echo \\{v} '${v}' ${USER}", v="aa")
        == "aa\n{v} $aa sandbox"
    )
    assert output_of("cat <<'EOF'\n$HOME `a` \\n \"${v}\" {x}\nEOF", v=1.5) == '$HOME `a` \\n "$1.5" {x}'
    assert output_of("echo $(( ({n} + 1) * 2 )) {yes}", n="-4", yes=True) == "-6 true"


@pytest.mark.parametrize(
    ("command", "value", "cause"),
    [
        ("echo $(( {v} ))", "PATH=1", "whole number"),
        ("echo {v}", "a\0", "NUL"),
        ("echo {v}", "é" * 50_001, "longer than"),
        ("echo {w}", "", "no parameter w"),
        ("echo '{v}", "", "never closed"),
        ("cat <<EOF\n{v}", "", "no last line EOF"),
        ("eval echo {v}", "", "run as shell code"),
        ("true && /bin/bash -ec 'echo {v}'", "", "run as shell code"),
        ('ls | xargs sh -c "echo $(echo {v})"', "", "run as shell code"),
        ("$(" * 4000, "", "nested"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_kept_as_data_is_refused(command, value, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        placeholders.read(command, ["v"]).environment({"v": value})
