"""Random marketplaces for a random tree: what the client is to install, and what happens next."""

import json

from tests.conformance.places import LOCAL, MANAGED, PLUGIN_NAMES, PROJECT, STATE, USER

SITE = "http://127.0.0.1:8765"
CATALOG = ".claude-plugin/marketplace.json"
PLUGINS = "/box/home/.claude/plugins"
SEED = "CLAUDE_CODE_PLUGIN_SEED_DIR"
MISHAPS = [
    f"rm {PLUGINS}/installed_plugins.json",
    f"rm {PLUGINS}/known_marketplaces.json",
    f"rm -r {PLUGINS}/cache/shop",
    f"rm -r {PLUGINS}/marketplaces/shop /box/home/shop",
    f"sed -i s#{PLUGINS}#/elsewhere/.claude/plugins# {PLUGINS}/*.json",
    f"sed -i s/lastUpdated/updated/ {PLUGINS}/known_marketplaces.json",
    f"""sed -i 's/"owner"/"maker"/' {PLUGINS}/marketplaces/*/{CATALOG} /box/home/*/{CATALOG}""",
    f"""sed -i 's/"kit"/"kat"/' {PLUGINS}/marketplaces/*/{CATALOG} /box/home/*/{CATALOG}""",
    f"""sed -i 's/"name": "ops"/&, "tags": 7/' {PLUGINS}/marketplaces/*/{CATALOG}""",
    f"""sed -i 's#"./more"#"./cmds"#' {PLUGINS}/marketplaces/*/{CATALOG} /box/home/*/{CATALOG}""",
    "claude plugin uninstall kit@shop",
    "claude plugin marketplace remove team",
]


def add_marketplaces(tree):
    sources = [add_marketplace(tree, name) for name in tree.some(["shop", "team"], 2)]
    if not sources:
        return
    if tree.maybe(0.2):
        add_seed(tree)
    elif tree.maybe(0.35):
        tree.commands.append(tree.pick(MISHAPS))
        tree.first_start_installs = True
        tree.adds_a_marketplace = "known_marketplaces" in tree.commands[-1]
    if tree.maybe(0.25):
        key = tree.pick(["strictKnownMarketplaces", "allowedMarketplaces", "blockedMarketplaces"])
        tree.table(MANAGED)[key] = [listed(tree, source) for source in tree.some(sources, 2)]
    if tree.maybe(0.3):
        tree.table(STATE, "projects", "{root}/project")["hasTrustDialogAccepted"] = True


def add_marketplace(tree, name):
    """Returns its source, as the client records it."""
    repository = f"remote/example/{name}.git"
    url = f"https://git.example.com/example/{name}.git"
    file = f"{{root}}/home/{name}/{CATALOG}"
    folder, source = tree.pick(
        [
            (repository, {"source": "github", "repo": f"example/{name}"}),
            (repository, {"source": "git", "url": url}),
            (f"home/{name}", {"source": "directory", "path": f"{{root}}/home/{name}"}),
            (f"home/{name}", {"source": "file", "path": file}),
            (f"site/{name}", {"source": "url", "url": f"{SITE}/{name}/{CATALOG}"}),
        ]
    )
    address = list(source.values())[1].replace("{root}", "/box")
    scope = tree.pick(["user", "user", "project"])
    tree.commands.append(f"claude plugin marketplace add {address} --scope {scope}")
    names = tree.some(PLUGIN_NAMES, 3)
    entries = [add_plugin(tree, name, folder, each) for each in names]
    catalog = {"name": name, "owner": {"name": "Example"}, "plugins": entries}
    catalog["metadata"] = {"pluginRoot": "./plugins"}
    tree.sources[f"{folder}/{CATALOG}"] = json.dumps(catalog)
    for each in names:
        install(tree, f"{each}@{name}")
    return source


def add_plugin(tree, market, folder, name):
    """Writes its source, and returns its entry."""
    own = f"{market}-{name}"
    repository = f"remote/example/{own}.git"
    url = f"https://git.example.com/example/{own}.git"
    choices = [
        (repository, {"source": "github", "repo": f"example/{own}"}),
        (repository, {"source": "url", "url": url}),
        (f"{repository}/in/here", {"source": "git-subdir", "url": url, "path": "in/here"}),
        (f"npm/{own}", {"source": "npm", "package": own, "registry": SITE}),
    ]
    if not folder.startswith("site/"):
        choices += [(f"{folder}/{name}", f"./{name}"), (f"{folder}/plugins/{name}", name)] * 2
    if not folder.startswith("site/") and name == "web":
        choices.append((folder, "./"))
    base, source = tree.pick(choices)

    files, tree.files = tree.files, tree.sources
    manifest = tree.plugin(base, name)
    tree.files = files
    if tree.maybe(0.8):
        tree.sources[f"{base}/.claude-plugin/plugin.json"] = json.dumps(manifest)
    fields = {
        "skills": ["./more"],
        "commands": ["./cmds"],
        "strict": False,
        "version": "1.5.0",
        "dependencies": [tree.dependency(name)],
    }
    return {"name": name, "source": source} | {key: fields[key] for key in tree.some(fields, 2)}


def install(tree, plugin_id):
    command = f"claude plugin install {plugin_id} --scope"
    if tree.maybe(0.1):
        tree.commands.append(f"mkdir -p ~/other && cd ~/other && {command} project")
        tree.first_start_installs = True
    elif tree.maybe(0.92):
        tree.commands.append(f"{command} {tree.pick(['user', 'user', 'project', 'local'])}")
    else:
        tree.first_start_installs = True
    if tree.maybe(0.4):
        switches = tree.table(tree.pick([USER, PROJECT, LOCAL, MANAGED]), "enabledPlugins")
        switches[plugin_id] = tree.pick([True, True, True, False, ["1.0.0"]])


def add_seed(tree):
    """As an image is built: the plugins are installed, and then handed to a new home."""
    tree.commands.append(f"mv {PLUGINS} /box/seed")
    starts = tree.pick([0, 1, 1, 2])
    tree.commands += [f"{SEED}=/box/seed claude -p hello"] * starts
    tree.adds_a_marketplace = starts == 0
    tree.start["env"][SEED] = "{root}/seed"
    tree.first_start_installs = True


def listed(tree, source):
    """An entry of an allow list or a block list that names the source, or nearly does."""
    address = list(source.values())[1]
    key = list(source)[1]
    return tree.pick(
        [
            source,
            source,
            source | {key: address + "/"},
            source | {key: address.replace("example", "Example")},
            {"source": "github", "repo": "example/*"},
            {"source": "github", "repo": "example/shop", "ref": "main"},
            {"source": "git", "url": "git@github.com:example/shop.git"},
            {"source": "hostPattern", "hostPattern": tree.pick([r"^github\.com$", "example"])},
            {"source": "pathPattern", "pathPattern": "/shop"},
            {"source": "skills-dir"},
        ]
    )
