import subprocess


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return ["git", *identity, "-c", "commit.gpgsign=false", *arguments]


def run(command, folder, expected=0, **options):
    """Run a command, check its exit code, and return all that it printed."""
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert done.returncode == expected, done.stdout
    return done.stdout
