use super::*;

fn local(text: &str) -> Launch {
    match Config::read(text).unwrap().servers.remove("fs") {
        Some(Server::Local { launch, .. }) => launch,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_shapes_that_people_bring_mean_the_same() {
    let usual = r#"{"mcpServers": {"fs": {"command": "npx", "args": ["-y", "8"], "env": {"A": "1"}}}}"#;
    let others = [
        r#"{"servers": [{"alias": "fs", "//": "", "command": "npx", "args": ["-y", "8"], "env": {"A": "1"}, "url": ""}]}"#,
        r#"{"servers": {"fs": {"type": "stdio", "command": "npx", "args": ["-y", 8], "env": {"A": 1}}}, "inputs": []}"#,
        "\u{feff}{ // mine\r\n\"mcpServers\": {\" fs \": {\"command\": \"npx \", \"args\": [\"-y\", \"8\",], \"env\": {\"A\": \"1\"}},}}",
    ];
    assert_eq!(local(usual).args, ["-y", "8"]);
    for other in others {
        assert_eq!(local(other), local(usual), "{other}");
    }
}

#[test]
fn a_timeout_is_read_however_its_number_is_written() {
    for written in [json!(30), json!(30.0), json!("30")] {
        assert_eq!(seconds(&written), Ok(Duration::from_secs(30)));
    }
}

#[test]
fn nothing_is_allowed_by_default_or_when_turned_off() {
    let config = Config::read(r#"{"mcpServers": {"a": {"command": "x", "disabled": true}}}"#).unwrap();
    assert!(config.servers.is_empty() && config.commands.is_empty() && config.agent_folder.is_none());
    assert!(!config.reaches(&Url::parse("http://127.0.0.1").unwrap()));
}

#[test]
fn variables_are_filled_in_and_a_bare_dollar_stays() {
    let launch = local(
        r#"{"mcpServers": {"fs": {"command": "x", "args": ["${CARGO_PKG_NAME}/${env:CARGO_PKG_NAME}", "${UNSET_9:-b}", "pa$$word"]}}}"#,
    );
    assert_eq!(launch.args, ["impromptu-relay/impromptu-relay", "b", "pa$$word"]);
}

#[test]
fn a_fault_is_named() {
    let cases = [
        ("{\n\"mcpServers\": {]", "line 2"),
        (r#"{"mcpServers": {"a": {}}}"#, "\"a\": Give either"),
        (r#"{"mcpServers": {"a": {"command": "npx -y x"}}}"#, "in \"args\""),
        (r#"{"mcpServers": {"a": {"command": "x", "env": {"K": "${UNSET_9}"}}}}"#, "${UNSET_9} is not set"),
        (r#"{"mcpServers": {"a": {"url": "example.com/mcp"}}}"#, "starts with http"),
        (r#"{"mcpServers": {"a b": {"command": "x"}, "a.b": {"command": "y"}}}"#, "Rename one"),
        (r#"{"mcpServers": {"a": {"command": "x", "timeout": "n/a"}}}"#, "\"timeout\" is a number"),
        ("", "one JSON object"),
        (r#"{"servers": [{"command": "x"}]}"#, "needs an \"alias\""),
        (r#"{"commands": ["git status"]}"#, "without arguments"),
    ];
    for (text, expected) in cases {
        let reason = Config::read(text).unwrap_err();
        assert!(reason.contains(expected), "{text}: {reason}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_gives_usable_names() {
    let whole = r#"{"mcpServers": {"é s": {"command": "x", "args": ["${A:-b}"]}, "r": {"url": "http://a/", "headers": {"k": "v"}}}}"#;
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..3000 {
        let mut text: Vec<_> = whole.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..text.len());
            text[at] = random.choice("{}[]\"$:,/\\é~ 0".chars().collect::<Vec<_>>()).unwrap();
        }
        if let Ok(config) = Config::read(&String::from_iter(text)) {
            assert!(config.servers.keys().all(|name| is_name(name)));
        }
    }
}
