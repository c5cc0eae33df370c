"""The manual page and the completions, read by the programs that they are for."""

import re
import subprocess

from cli_support import CommandTest

from support import needs, run_tool, write


class Manual(CommandTest):
    def script(self, shell: str) -> str:
        return str(write(self.folder / f"jscan.{shell}", self.expect(0, "completions", shell).stdout))

    @needs("groff")
    def test_the_page_has_every_option_and_no_fault(self) -> None:
        command = ["groff", "-man", "-Tascii", "-P-cbou", "-ww", "-rHY=0"]
        run = subprocess.run(command, input=self.expect(0, "manual").stdout, capture_output=True, text=True, check=True)
        self.assertEqual(run.stderr, "")
        commands = self.expect(0, "--help").stdout.split("Commands")[1].split("\n\n")[0]
        for name in re.findall(r"(?m)^  (\S+)", commands):
            self.assertIn(f"\njscan {name}\n", run.stdout)
            for option in re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", self.expect(0, name, "--help").stdout):
                self.assertIn(option, run.stdout)

    def test_bash(self) -> None:
        program = 'source "$0"; COMP_WORDS=(jscan "$@") COMP_CWORD=$#; _jscan; echo "${COMPREPLY[@]}"'
        script = self.script("bash")
        for line, expected in {
            "expl": "explain",
            "jscan.": "jscan.bash",
            "app.jar --rule-p": "--rule-pack",
            "app.jar --format s": "sarif spotbugs",
            "app.jar --format = s": "sarif spotbugs",
            "rules --format ": "text json",
            "explain --classp": "",
            "completions z": "zsh",
        }.items():
            self.assertEqual(
                run_tool("bash", "-c", program, script, *line.split(" "), cwd=self.folder).strip(), expected
            )

    @needs("fish")
    def test_fish(self) -> None:
        script = self.script("fish")
        for line, expected in {"expl": "explain", "a.jar --rule-p": "--rule-pack", "rules --format j": "json"}.items():
            found = run_tool(
                "fish", "--no-config", "-c", f"source {script}; complete -C 'jscan {line}'", cwd=self.folder
            )
            self.assertEqual(found.split()[0], expected)

    @needs("zsh")
    def test_zsh_chooses_the_options_of_the_command(self) -> None:
        program = '_arguments() { print -l -- "$@" }; f() { source $1 }; words=(jscan rules -) CURRENT=3; f $0'
        options = run_tool("zsh", "-fc", program, self.script("zsh"))
        self.assertRegex(options, r"--format=\[.*\]:value:\(text json\)")
        self.assertNotIn("--classpath", options)

    def test_a_shell_must_be_named(self) -> None:
        self.refused("name a shell", "completions")
        self.refused("`bsh` is not one of", "completions", "bsh")
