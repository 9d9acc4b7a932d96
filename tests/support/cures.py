"""Acting on the doctor's advice as a user does, and asking real Pi what came of it."""

import json
import subprocess


def patch(file, *options):
    subprocess.run(["sh", file, *options], check=True, stdin=subprocess.DEVNULL)


def paste(install, commands, **options):
    """In one shell, whose output is returned."""
    done = subprocess.run(
        ["bash", "-ec", "\n".join(commands)],
        **{"env": install.warm_env(), "cwd": install.project, "timeout": 120, **options},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def commands_in_pi(install, *flags):
    """The slash commands of the user's own Pi, which show which extensions it loaded."""
    command = ["pi", "--offline", "--mode", "rpc", "--no-session", *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=install.project, env=install.warm_env(), **pipes) as process:
        try:
            process.stdin.write(b'{"type": "get_commands"}\n')
            process.stdin.flush()
            answer = next(line for line in process.stdout if b'"get_commands"' in line)
        finally:
            process.kill()
    return {listed["name"] for listed in json.loads(answer)["data"]["commands"]}
