"""A random set-up of Claude Code for each seed, as a case that is ready to be recorded."""

import json
from random import Random

from skill_studio.agents.claude.built_in import BUILT_IN_NAMES
from tests.conformance import slips
from tests.conformance.places import EXTRA, LOCAL, MANAGED, PLUGIN_NAMES, PROJECT, STATE, USER
from tests.conformance.random_marketplaces import add_marketplaces

# Few names, so that they clash. Some belong to built-in commands and their aliases.
NAMES = ["audit", "build", "Docs", "fix_it", "new", "plan", "ship", "sql-style", "ui.kit", "周报"]
SENTENCES = [
    "Checks a change before it is merged",
    "Use when: the build fails",
    "Fills <form> fields",
    "整理本周的工作",
    "Closes ticket #7",
    "Says what it will do first",
    '"Ship" means tag it',
    "*Never* on main",
]
BODIES = [
    "Do it.\n",
    "# Title\n\nOn $ARGUMENTS.\n",
    "$1 after $0.\n",
    "${CLAUDE_SKILL_DIR} $topic\n",
]
FIELDS = [
    "when_to_use: On request",
    "disable-model-invocation: true",
    "user-invocable: false",
    "arguments: [topic]",
    "allowed-tools: Read",
    "argument-hint: [file] [mode]",
    "argument-hint: [file] <mode>",
    'paths: "*.ts"',
    "paths: [docs/**, '**/*.{sql,py}']",
]
SOURCES = ["src/cart.ts", "docs/guide.md", "apps/web/page.ts", "apps/api/db/schema.sql"]
MODELS = [
    "opus",
    "sonnet[1m]",
    "haiku",
    "opusplan",
    "default",
    "claude-sonnet-4-6",
    "claude-opus-4-6[1m]",
    "claude-opus-4-7",
    "house-model",
    "house-model[1m]",
]
VARIABLES = {
    "ANTHROPIC_MODEL": MODELS,
    "ANTHROPIC_DEFAULT_MODEL": MODELS,
    "ANTHROPIC_DEFAULT_OPUS_MODEL": ["claude-opus-4-6", "house-model"],
    "ANTHROPIC_DEFAULT_SONNET_MODEL": ["claude-sonnet-4-6", "claude-sonnet-4-6[1m]"],
    "CLAUDE_CODE_DISABLE_1M_CONTEXT": ["1", "0", ""],
    "CLAUDE_CODE_MAX_CONTEXT_TOKENS": ["128000", "400000"],
    "DISABLE_COMPACT": ["true"],
    "CLAUDE_CODE_DISABLE_POLICY_SKILLS": ["1"],
    "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": ["1"],
    "CLAUDE_CODE_DISABLE_WORKFLOWS": ["1"],
    "SLASH_COMMAND_TOOL_CHAR_BUDGET": ["300", "1500", ""],
}
SETTINGS = {
    "disableWorkflows": [True, False],
    "disableBundledSkills": [True, False],
    "skillListingMaxDescChars": [60],
    "model": MODELS,
    "strictPluginOnlyCustomization": [True, ["hooks"]],
}
EVERYDAY_KEYS = ["statusLine", "cleanupPeriodDays", "attribution", "spinnerVerbs", "verbose"]
# With a good value these would start a program, or change the model or what may be done.
ACT = """apiKeyHelper customHeadersHelper proxyAuthHelper awsCredentialExport awsAuthRefresh
    gcpAuthRefresh processWrapper otelHeadersHelper hooks permissions sandbox agent model
    availableModels fallbackModel advisorModel modelOverrides minimumVersion""".split()  # noqa: SIM905


class Tree:
    def __init__(self, seed):
        self.random = Random(seed)
        self.pick = self.random.choice
        self.files = {f"project/{path}": "x\n" for path in SOURCES}
        self.tables = {}
        self.names = []
        self.sources = {}
        self.commands = []
        self.first_start_installs = False
        self.adds_a_marketplace = False
        self.start = {"flags": [], "env": {}, "add_dirs": [], "links": {}, "cwd": "project"}

    def maybe(self, chance):
        return self.random.random() < chance

    def some(self, items, most):
        return self.random.sample(list(items), self.random.randint(0, min(most, len(items))))

    def table(self, path, *keys):
        table = self.tables.setdefault(path, {})
        for key in keys:
            table = table.setdefault(key, {})
        return table

    def any_settings(self):
        return self.pick([USER, USER, PROJECT, LOCAL, MANAGED, EXTRA])

    def description(self):
        return ". ".join(self.random.choices(SENTENCES, k=self.pick([1, 2, 5, 9])))

    def skill(self, path, name):
        lines = self.some(FIELDS, 2)
        if self.maybe(0.2):
            lines.append(f"name: {self.pick(NAMES)}")
        if self.maybe(0.93):
            text = self.description()
            written = self.pick([text, json.dumps(text, ensure_ascii=False)])
            lines.insert(0, f"description: {written}")
        text = "\n".join(["---", *lines, "---", self.pick(BODIES)])
        self.files[path] = text.replace("\n", "\r\n") if self.maybe(0.1) else text
        self.names.append(name)

    def workflow(self, path, prefix):
        meta = {"name": self.pick([*NAMES, "flow"]), "description": self.description()}
        if self.maybe(0.3):
            meta["whenToUse"] = "At night"
        self.files[path] = f"export const meta = {json.dumps(meta, ensure_ascii=False)}\nreturn 1\n"
        self.names.append(prefix + meta["name"])

    def folder(self, base, most, prefix=""):
        for name in self.some(NAMES, most):
            self.skill(f"{base}/skills/{name}/SKILL.md", prefix + name)
        if self.maybe(0.35):
            name = self.pick([*NAMES, "git/push"])
            self.skill(f"{base}/commands/{name}.md", prefix + name.replace("/", ":"))
        if self.maybe(0.25):
            self.workflow(f"{base}/workflows/script.js", prefix)

    def link(self):
        """A second way to a skill, under a name of its own."""
        # The jail shows the managed folder at two paths, which the client takes for two files.
        paths = [path for path in self.files if not path.startswith("managed/")]
        targets = [path for path in paths if path.endswith("/SKILL.md")]
        if targets:
            folder = self.pick(targets).removesuffix("/SKILL.md")
            holder = self.pick(["home", "project"])
            self.start["links"][f"{holder}/.claude/skills/linked"] = f"{{root}}/{folder}"
            self.names.append("linked")

    def plugin(self, base, name):
        """Writes its files, and returns its manifest."""
        self.folder(base, 2, f"{name}:")
        self.skill(f"{base}/more/extra/SKILL.md", f"{name}:extra")
        self.skill(f"{base}/cmds/go.md", f"{name}:go")
        choices = {
            "skills": [["./more"], "./more/extra", ["./gone"], ["./skills", "./more"]],
            "commands": [["./cmds"], "./cmds/go.md"],
            "version": ["1.2.0", "2.0.0"],
            "defaultEnabled": [False],
            "dependencies": [[self.dependency(name)]],
        }
        return {"name": name} | {key: self.pick(choices[key]) for key in self.some(choices, 2)}

    def dependency(self, dependent):
        name = self.pick([each for each in PLUGIN_NAMES if each != dependent])
        return self.pick([name, f"{name}@shop", {"name": name, "version": "^1.0.0"}])

    def plugin_in_place(self):
        name = self.pick([*PLUGIN_NAMES, "own"])
        parent = self.pick(["home/dev", "home/.claude/skills", "project/.claude/skills"])
        base = f"{parent}/{name}"
        self.tables[f"{base}/.claude-plugin/plugin.json"] = self.plugin(base, name)
        if self.maybe(0.3):
            self.skill(f"{base}/SKILL.md", name)
        source = "skills-dir"
        if parent == "home/dev":
            source = "inline"
            self.start["flags"] += ["--plugin-dir", "{root}/" + self.pick([base, parent])]
        if self.maybe(0.3):
            switches = self.table(self.any_settings(), "enabledPlugins")
            switches[f"{name}@{source}"] = self.maybe(0.5)
        self.table(STATE, "projects", "{root}/project")["hasTrustDialogAccepted"] = self.maybe(0.7)

    def settings(self):
        self.table(USER)["disableBundledSkills"] = self.maybe(0.7)
        self.table(USER)["skillListingBudgetFraction"] = self.pick([0.0005, 0.001, 0.003, 0.01])
        for key in self.some(SETTINGS, 2):
            self.table(self.any_settings())[key] = self.pick(SETTINGS[key])
        for name in self.some(self.names, 3):
            level = self.pick(["on", "off", "name-only", "user-invocable-only"])
            self.table(self.any_settings(), "skillOverrides")[name] = level
        for name in self.some(self.names, 1):
            rules = self.table(self.any_settings(), "permissions")
            rules[self.pick(["allow", "deny"])] = [f"Skill({name})"]
        # Scores stand far apart, so that the moment of recording does not matter.
        for power, name in enumerate(self.some(self.names, 4), 1):
            used = f"{{days_ago:{self.pick([0, 3, 40])}}}"
            self.table(STATE, "skillUsage")[name] = {"usageCount": 3**power, "lastUsedAt": used}
        for name in self.some(VARIABLES, 4):
            holder = self.pick([None, STATE, self.any_settings()])
            block = self.table(holder, "env") if holder else self.start["env"]
            block[name] = self.pick(VARIABLES[name])

    def slip(self):
        """A wrong value in some settings file. About half of them void it."""
        valid = slips.stored("valid.json")
        key = self.pick([*EVERYDAY_KEYS, self.pick([key for key in valid if key not in ACT])])
        keys = self.pick(list(slips.places({key: valid[key]})))
        settings = slips.with_slip(valid, keys, self.pick(slips.WRONG[1:]))
        # The client will not start with a slip in the file that --settings names.
        self.table(self.pick([USER, USER, PROJECT, LOCAL])).update(settings)

    def start_flags(self):
        flags = self.start["flags"]
        if EXTRA in self.tables:
            flags += [
                "--settings",
                self.pick([f"{{root}}/{EXTRA}", json.dumps(self.tables[EXTRA])]),
            ]
        if self.maybe(0.12):
            flags += ["--setting-sources", ",".join(self.some(["user", "project", "local"], 2))]
        if self.maybe(0.2):
            self.start["model"] = self.pick(MODELS)
        if self.maybe(0.1):
            self.start["env"][f"CLAUDE_CODE_USE_{self.pick(['BEDROCK', 'VERTEX', 'FOUNDRY'])}"] = (
                "1"
            )

    def steps(self):
        if self.adds_a_marketplace:
            # The client does that in the background, so its plugins join at no fixed step.
            return []
        below = self.start["cwd"] + "/"
        paths = [f"project/{path}" for path in SOURCES if f"project/{path}".startswith(below)]
        # We answer for the files as they are, and not as such a start leaves them.
        restarts = ["/clear"] if self.first_start_installs else ["/clear", "resume"]
        steps = self.some(restarts, 1) if self.maybe(0.3) else []
        for path in self.some(paths, 3):
            steps.append(f"{self.pick(['read', 'read', 'mention'])} {path.removeprefix(below)}")
        for serial, name in enumerate(self.some(self.names, 4)):
            # The client will not repeat a call, so each has a first argument of its own.
            # Typing such a name might run the client's own command.
            how = "call " if name in BUILT_IN_NAMES else self.pick(["/", "call "])
            words = self.pick(["one", 'two "more words"', "it's here"])
            steps.append(f"{how}{name} {serial}{words}")
        self.random.shuffle(steps)
        return steps


def generate(seed):
    tree = Tree(seed)
    tree.folder("home/.claude", 5)
    tree.folder("project/.claude", 5)
    for base in ("managed", "project/apps/web", "project/apps/api"):
        if tree.maybe(0.4):
            tree.folder(f"{base}/.claude", 2)
    if tree.maybe(0.2):
        tree.folder("shared/.claude", 3)
        tree.files["shared/notes.txt"] = "x\n"
        tree.start["add_dirs"].append("shared")
    add_marketplaces(tree)
    if tree.maybe(0.4):
        tree.plugin_in_place()
    if tree.maybe(0.2):
        tree.link()
    if tree.maybe(0.15):
        tree.start["cwd"] = "project/apps/web"
    tree.settings()
    if tree.maybe(0.3):
        tree.slip()
    tree.start_flags()
    return {
        "about": f"Random tree {seed}.",
        "ordered": False,
        "install": {
            "files": tree.sources,
            "commands": tree.commands,
            "then": tree.files | tree.tables,
        },
        **tree.start,
        "steps": tree.steps(),
    }
