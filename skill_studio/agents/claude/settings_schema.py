"""The values that Claude Code 2.1.358 insists on in a settings file.

Only a slip that voids the whole file is a misfit. A key is left out if the client passes over
its bad values, or if it was not recorded. `tests/conformance/slips.py` makes the recording.
"""

from collections.abc import Iterable, Iterator

from skill_studio.agents.claude.plugins.schema import REMOTE_KINDS, remote_source
from skill_studio.core.shapes import (
    Keys,
    Misfit,
    Shape,
    anything,
    by_kind,
    filled_text,
    list_of,
    matching,
    number,
    object_or,
    one_of,
    one_or_list,
    or_null,
    passing,
    record,
    switch,
    table_of,
    text,
)
from skill_studio.sources.json_files import as_dict, as_list

OVERRIDES = ("on", "name-only", "user-invocable-only", "off")
GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
"""A slip in a hook of another event costs only that hook."""


def _each(shape: Shape, names: str) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), shape)


def _whole_number(least: int, most: int = 2**53 - 1) -> Shape:
    wanted = f"a whole number from {least}" + (f" to {most}" if most < 2**53 - 1 else " up")
    return number(lambda value: least <= value <= most and value % 1 == 0, wanted)


def _texts_or(lone: Shape) -> Shape:
    """A list, for which the client also takes its only item."""

    def shape(value: object, keys: Keys) -> Iterator[Misfit]:
        is_lone_item = not isinstance(value, list) and not any(lone(value, keys))
        return iter(()) if is_lone_item else _TEXTS(value, keys)

    return shape


_TEXTS = list_of(text)
_OBJECT = table_of(anything)
_NUMBER = number(lambda _: True, "a number")
_URL = matching(
    r"(?i)\s*(?:https?:/*[^\s/]+(?:/.*)?|(?!https?:)[a-z][a-z0-9+.-]*:.*)\s*", "a whole URL"
)
_NAME = matching(r"[^ ]+", "a name without spaces")
_VARIABLE = matching(r"[A-Za-z_]\w*", "a variable's name")
_COMMAND = {"type": one_of("command"), "command": text}

_HOOK_FIELDS = {
    **_each(text, "if statusMessage"),
    "timeout": number(lambda seconds: seconds > 0, "a number above 0"),
    "once": switch,
}
_ON_FAILURE = one_of("continue block")
_HOOK = by_kind(
    "type",
    {
        "command": record(
            {
                **_HOOK_FIELDS,
                **_each(switch, "async asyncRewake"),
                "command": text,
                "args": _TEXTS,
                "shell": one_of("bash powershell"),
                "onFailure": _ON_FAILURE,
            },
            ("command",),
        ),
        "prompt": record(
            {**_HOOK_FIELDS, **_each(text, "prompt model"), "continueOnBlock": switch}, ("prompt",)
        ),
        "agent": record({**_HOOK_FIELDS, **_each(text, "prompt model")}, ("prompt",)),
        "http": record(
            {
                **_HOOK_FIELDS,
                "url": _URL,
                "headers": table_of(text),
                "allowedEnvVars": _TEXTS,
                "onFailure": _ON_FAILURE,
            },
            ("url",),
        ),
        "mcp_tool": record(
            {**_HOOK_FIELDS, **_each(text, "server tool"), "input": _OBJECT}, ("server", "tool")
        ),
    },
)
_GUARDS = or_null(list_of(record({"matcher": text, "hooks": list_of(_HOOK)}, ("hooks",))))
_HOOKS = object_or(
    record(dict.fromkeys(GUARD_EVENTS, _GUARDS)),
    passing(
        lambda value: not any(isinstance(item, dict) for item in as_list(value)),
        "an object with an event for each key",
    ),
)

_CHECKOUT = {**_each(text, "ref path"), "sparsePaths": _TEXTS, "skipLfs": switch}
_HEADERS = {"headers": table_of(text), "headersHelper": text}
_LISTED_PLUGIN = record(
    {
        **_HEADERS,
        **_each(text, "description version"),
        "name": _NAME,
        "strict": switch,
        "source": remote_source,
    },
    ("name", "source"),
)
_SOURCE_KINDS: dict[str, Shape] = {
    "url": record({**_HEADERS, "url": _URL}, ("url",)),
    "github": record({**_CHECKOUT, "repo": text}, ("repo",)),
    "git": record({**_CHECKOUT, "url": text}, ("url",)),
    "npm": record({"package": _NAME, "version": text, "registry": _URL}, ("package",)),
    **_each(record({"path": text}, ("path",)), "file directory"),
    "skills-dir": anything,
    "hostPattern": record({"hostPattern": text}, ("hostPattern",)),
    "pathPattern": record({"pathPattern": text}, ("pathPattern",)),
    "settings": record(
        {
            "name": _NAME,
            "plugins": list_of(_LISTED_PLUGIN),
            "owner": record({"name": filled_text, **_each(text, "email url")}, ("name",)),
        },
        ("name", "plugins"),
    ),
}
MARKETPLACE_SOURCE = by_kind("source", _SOURCE_KINDS)


def _declared_marketplace(value: object, keys: Keys) -> Iterator[Misfit]:
    """Only an unknown kind of source voids the file. Any other slip costs this marketplace."""
    yield from _known_kind(value, keys, _SOURCE_KINDS)
    source = as_dict(as_dict(value).get("source"))
    if source.get("source") == "settings":
        for at, plugin in enumerate(as_list(source.get("plugins"))):
            way = (*keys, "source", "plugins", at)
            yield from _known_kind(plugin, way, (*REMOTE_KINDS, "unsupported"))


def _known_kind(holder: object, keys: Keys, kinds: Iterable[str]) -> Iterator[Misfit]:
    kind = as_dict(as_dict(holder).get("source")).get("source")
    if isinstance(kind, str):
        yield from one_of(" ".join(kinds))(kind, (*keys, "source", "source"))


def _credential(name_key: str, name: Shape, more: dict[str, Shape]) -> Shape:
    """The keys that say how to mask are checked only where something is masked."""
    masking = {
        "extract": matching(r".*\(.*", "a pattern with a group"),
        "onExtractNoMatch": one_of("warn deny error"),
        "decode": one_of("jwt"),
        **_each(_TEXTS, "maskClaims injectHosts"),
        **more,
    }
    denied = record({name_key: name}, (name_key,))
    masked = record({name_key: name, **masking}, (name_key,))
    return list_of(by_kind("mode", {"deny": denied, "mask": masked}))


def _key_pair(value: object, keys: Keys) -> Iterator[Misfit]:
    needs = ("accessKeyIdVar", "secretAccessKeyVar")
    fields = dict.fromkeys((*needs, "sessionTokenVar"), _VARIABLE)
    yield from record(fields, needs)(value, keys)
    names = [str(name) for key, name in as_dict(value).items() if key in fields]
    if len(set(names)) < len(names):
        yield Misfit(keys, "names one variable twice")


def _with_older_lists(fields: dict[str, Shape], lists: str) -> Shape:
    """Beside rules of the newer form, the client mends some slips in these lists."""

    def shape(value: object, keys: Keys) -> Iterator[Misfit]:
        has_newer_rules = as_dict(value).keys() & {"allow", "ask", "deny"}
        checked = fields if has_newer_rules else fields | _each(_TEXTS, lists)
        return record(checked)(value, keys)

    return shape


_SANDBOX = record(
    {
        **_each(
            switch,
            """enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands
            enableWeakerNestedSandbox allowNestedUserNamespaces allowNewRepositories
            enableWeakerNetworkIsolation allowAppleEvents allowManagedExcludedCommandsOnly""",
        ),
        "excludedCommands": _TEXTS,
        "ignoreViolations": table_of(_TEXTS),
        "ripgrep": record({"command": text, "args": _TEXTS}, ("command",)),
        "network": _with_older_lists(
            {
                **_each(_TEXTS, "allowedDomains trustGitOverSsh allowUnixSockets allowMachLookup"),
                **_each(switch, "strictAllowlist allowManagedDomainsOnly"),
                **_each(switch, "allowAllUnixSockets allowLocalBinding"),
                **_each(_NUMBER, "httpProxyPort socksProxyPort"),
                "allowLocalPorts": list_of(_whole_number(1, 65_535)),
                "tlsTerminate": record(
                    {
                        **_each(filled_text, "caCertPath caKeyPath"),
                        "excludeDomains": _TEXTS,
                        "extraCaCertPaths": list_of(filled_text),
                        "onlyWhereNeeded": switch,
                    }
                ),
            },
            "deniedDomains",
        ),
        "filesystem": _with_older_lists(
            {**_each(switch, "allowManagedReadPathsOnly disabled"), "allowRead": _TEXTS},
            "allowWrite denyWrite denyRead",
        ),
        "credentials": record(
            {
                "preset": one_of("standard none"),
                "files": _credential("path", filled_text, {"maskDuplicates": switch}),
                "envVars": _credential("name", _VARIABLE, {}),
                "allowPlaintextInject": switch,
                "awsPairs": list_of(_key_pair),
                "sigv4": record(_each(one_of("deny passthrough"), "streaming presigned sigv4a")),
            }
        ),
    }
)
_PERMISSIONS = record(
    {
        **_each(list_of(anything), "allow deny ask"),
        **_each(one_of("disable"), "disableBypassPermissionsMode disableAutoMode"),
        **_each(
            switch,
            """blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories
            denyInsteadOfPrompting webFetchAllowRulesSkipAsk""",
        ),
        "defaultMode": one_of("acceptEdits auto bypassPermissions default dontAsk manual plan"),
        "additionalDirectories": _TEXTS,
    }
)
_OPTIONS = table_of(
    _texts_or(passing(lambda value: isinstance(value, str | int | float), "a plain value"))
)
_PLUGIN_SWITCH = passing(
    lambda value: isinstance(value, bool) or not any(_TEXTS(value, ())), "true or false"
)

SETTINGS = record(
    {
        **_each(
            text,
            """$schema apiKeyHelper customHeadersHelper proxyAuthHelper awsCredentialExport
            awsAuthRefresh gcpAuthRefresh processWrapper attributionProject model prUrlTemplate
            otelHeadersHelper outputStyle language advisorModel agent minimumVersion
            requiredMinimumVersion requiredMaximumVersion downloadsMirrorUrl plansDirectory
            timeFormat timeZone autoMemoryDirectory claudeMd pluginTrustMessage""",
        ),
        **_each(
            switch,
            """respectGitignore wslInheritsWindowsSettings includeCoAuthoredBy disableAllHooks
            includeGitInstructions disableReplyCheck workflowKeywordTriggerEnabled fastMode
            bashEditDiffEnabled respondToBashCommands allowAllClaudeAiMcps verbose voiceEnabled
            allowClaudeInChromeWithManagedMcp allowNestedModelAccessUnderForceLogin
            forceRemoteSettingsRefresh spinnerTipsEnabled syntaxHighlightingDisabled
            terminalTitleFromRename alwaysThinkingEnabled promptSuggestionEnabled
            emojiCompletionEnabled showClearContextOnPlanAccept prefersReducedMotion
            autoMemoryEnabled autoDreamEnabled showThinkingSummaries autoCompactEnabled
            precomputeCompactionEnabled idleCompaction switchModelsOnFlag autoScrollEnabled
            wheelScrollAccelerationEnabled showTurnDuration showMessageTimestamps
            terminalProgressBarEnabled todoFeatureEnabled inputNeededNotifEnabled
            agentPushNotifEnabled awaySummaryEnabled doneMeansMerged axScreenReader
            totalTokensReminderAfterUserTurn""",
        ),
        **_each(
            or_null(switch),
            """syncClaudeAiSkills syncClaudeAiPlugins enforceAvailableModels disableWorkflows
            enableAllProjectMcpServers disableClaudeAiConnectors disableBundledSkills
            disableAgentView disableRemoteControl disableArtifact enableArtifact enableWorkflows
            disableSkillShellExecution disableWindowsBashCommandSplit allowManagedHooksOnly
            allowManagedPermissionRulesOnly allowManagedMcpServersOnly channelsEnabled
            disableCommandPluginSources disableSideloadFlags skipWebFetchPreflight
            fastModePerSessionOptIn skipDangerousModePermissionPrompt autoContinueAtUsageLimit
            fileCheckpointingEnabled remoteControlAtStartup isolatePeerMachines autoUploadSessions
            skipAutoPermissionPrompt useAutoModeDuringPlan skipWorkflowUsageWarning""",
        ),
        **_each(
            _TEXTS,
            """fallbackModel availableModels allowedHttpHookUrls httpHookAllowedEnvVars
            pluginSuggestionMarketplaces companyAnnouncements claudeMdExcludes""",
        ),
        **_each(
            _texts_or(matching(r"[A-Za-z0-9_-]+", "a name")),
            "enabledMcpjsonServers disabledMcpjsonServers",
        ),
        **_each(
            or_null(list_of(MARKETPLACE_SOURCE)), "strictKnownMarketplaces blockedMarketplaces"
        ),
        **_each(_whole_number(1), "cleanupPeriodDays skillListingMaxDescChars"),
        **_each(one_of("first-wins merge"), "parentSettingsBehavior managedSourcesBehavior"),
        **_each(record({"enabled": switch}), "breakReminder quietHours"),
        **_each(_OBJECT, "env remoteTools"),
        "hooks": _HOOKS,
        "permissions": _PERMISSIONS,
        "sandbox": _SANDBOX,
        "enabledPlugins": table_of(_PLUGIN_SWITCH),
        "extraKnownMarketplaces": object_or(table_of(_declared_marketplace), anything),
        "pluginConfigs": table_of(record({"options": _OPTIONS, "mcpServers": table_of(_OPTIONS)})),
        "skillOverrides": table_of(one_of(" ".join(OVERRIDES))),
        "skillListingBudgetFraction": number(lambda part: 0 < part <= 1, "above 0, and at most 1"),
        "feedbackSurveyRate": number(lambda rate: 0 <= rate <= 1, "a number from 0 to 1"),
        "totalTokensReminderBudget": _whole_number(1),
        "desktopSessionCleanupPeriodDays": _whole_number(0),
        "modelOverrides": table_of(text),
        "forceLoginOrgUUID": one_or_list(text),
        "workflowSizeGuideline": one_of("unrestricted small medium large"),
        "defaultShell": one_of("bash powershell"),
        "autoUpdatesChannel": one_of("latest stable rc"),
        "tui": one_of("default fullscreen"),
        "daemonColdStart": one_of("transient ask"),
        "defaultView": one_of("chat transcript"),
        "totalTokensReminder": one_of("off infinite fixed countdown padded-countdown"),
        "feedbackDrafts": or_null(one_of("notify quiet off")),
        "disableAutoMode": or_null(one_of("disable")),
        "disableDeepLinkRegistration": passing(
            lambda value: value in (None, "disable") or isinstance(value, bool), '"disable"'
        ),
        "attribution": object_or(
            record({**_each(text, "commit pr"), "sessionUrl": switch}),
            passing(lambda value: isinstance(value, bool), "an object, true or false"),
        ),
        "fileSuggestion": record(_COMMAND, ("type", "command")),
        "statusLine": record(
            {**_COMMAND, "padding": _NUMBER, "hideVimModeIndicator": switch}, ("type", "command")
        ),
        "worktree": record(
            {**_each(_TEXTS, "symlinkDirectories sparsePaths"), "baseRef": one_of("fresh head")}
        ),
        "spinnerVerbs": record(
            {"mode": one_of("append replace"), "verbs": _TEXTS}, ("mode", "verbs")
        ),
        "remote": record({"defaultEnvironmentId": text}),
        "voice": record({**_each(switch, "enabled autoSubmit"), "mode": one_of("hold tap")}),
        "autoMode": record(
            {**_each(_TEXTS, "allow soft_deny hard_deny environment"), "classifyAllShell": switch}
        ),
        "allowedChannelPlugins": list_of(
            record(_each(text, "marketplace plugin"), ("marketplace", "plugin"))
        ),
        "sshConfigs": list_of(
            record(
                {
                    **_each(text, "id name sshHost sshIdentityFile startDirectory"),
                    "sshPort": _whole_number(-(2**53)),
                },
                ("id", "name", "sshHost"),
            )
        ),
    }
)
