//! The MCP project's reference servers, over stdio.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::lab::{Lab, mentions, same};
use crate::install::Manager;

pub(super) fn everything(lab: &Lab) -> Result<()> {
    let cli = lab.cli(&json!({"sources": {"all": {
        "command": node(lab, "mcp-server-everything", "stdio".as_ref()),
        "env": {"LISTED": "for the child"},
        "read_only": ["echo", "get-*"],
    }}}))?;

    lab.check("imports its tools", || cli.imports(10));
    lab.check("search finds a tool", || cli.finds("sum of two numbers", "all.get-sum"));
    lab.check("text comes back", || {
        mentions(&cli.call("all.echo", json!({"message": "안녕"}), &[])?, "Echo: 안녕")
    });
    lab.check("an image comes back", || {
        mentions(&cli.call("all.get-tiny-image", json!({}), &[])?, "image/png")
    });
    lab.check("structured content is validated and projected", || {
        let arguments = json!({"location": "Chicago"});
        same(
            &cli.call("all.get-structured-content", arguments, &["humidity"])?,
            json!({"humidity": 82}),
        )
    });
    lab.check("a wrong argument never reaches it", || {
        cli.fails("all.get-sum", json!({"a": 1, "b": "2"}), "invalid_arguments", "not_sent")
            .map(drop)
    });
    lab.check("it gets the variables that its source lists", || {
        mentions(&cli.call("all.get-env", json!({}), &[])?, "LISTED")
    });
    Ok(())
}

pub(super) fn filesystem(lab: &Lab) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().canonicalize()?.join("list.txt");
    let command = node(lab, "mcp-server-filesystem", folder.path());
    let sources = json!({"files": {"command": command, "read_only": ["read_*"]}});
    let reader = lab.cli(&json!({"sources": sources}))?;
    let writer =
        lab.cli(&json!({"sources": sources, "policy": [{"allow": "files.write_file"}]}))?;
    let write = json!({"path": file, "content": "milk\n"});

    lab.check("imports its tools", || reader.imports(10));
    lab.check("an unclassified tool is refused by default", || {
        reader.fails("files.write_file", write.clone(), "policy_denied", "not_sent")?;
        ensure!(!file.exists(), "the file was written");
        Ok(())
    });
    lab.check("an error result is an upstream error with its text", || {
        let arguments = json!({"path": file});
        mentions(
            &reader.fails("files.read_text_file", arguments, "upstream_error", "unknown")?,
            "ENOENT",
        )
    });
    lab.check("an allowed write reaches the disk and can be read", || {
        writer.call("files.write_file", write.clone(), &[])?;
        same(&fs::read_to_string(&file)?.into(), json!("milk\n"))?;
        let read = reader.call("files.read_text_file", json!({"path": file}), &["content"])?;
        same(&read, json!({"content": "milk\n"}))
    });
    Ok(())
}

fn node(lab: &Lab, server: &str, argument: &Path) -> Value {
    let node = lab.programs.bin(Manager::Conda).join("node");
    json!([node, lab.programs.bin(Manager::Npm).join(server), argument])
}
