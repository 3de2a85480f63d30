"""Makes file permissions count in a child process, even where the tests run as root."""

import os


def without_privilege(command):
    if os.geteuid():
        return command
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *command]
