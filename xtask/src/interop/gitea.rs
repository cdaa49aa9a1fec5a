//! Gitea: a real service with a real Swagger 2.0 document.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::cli::{Cli, TOKEN_REFERENCE};
use super::lab::{Lab, has, origin, same};
use super::sweep;
use crate::install::Manager;
use crate::process::{self, Process, free_port};

pub(super) const OWNER: &str = "interop";
pub(super) const PASSWORD: &str = "a-password-for-loopback";
pub(super) const LIST_ISSUES: &str = "gitea.issueListIssues";
pub(super) const CREATE_ISSUE: &str = "gitea.issueCreateIssue";

pub(super) fn run(lab: &Lab) -> Result<()> {
    let gitea = Gitea::start(lab)?;
    gitea.create_repository(lab, "garden")?;
    let reader = gitea.cli(lab, None)?;
    let writer = gitea.cli(lab, Some(json!([{"allow": CREATE_ISSUE}])))?;
    let issue = json!({"owner": OWNER, "repo": "garden", "title": "Prune the roses & 장미"});

    lab.check("`add` alone sets it up", || {
        ensure!(!reader.configuration()?.contains("responses"), "it has a `responses` key");
        reader.imports(400)
    });
    lab.check("search finds the issue list", || {
        reader.finds("list a repository's issues", LIST_ISSUES)
    });
    lab.check("issues come back with the selected fields only", || {
        let arguments = json!({"owner": OWNER, "repo": "garden", "state": "open"});
        let issues = reader.call(LIST_ISSUES, arguments, &["number", "title", "user.login"])?;
        same(&issues, json!([{"number": 1, "title": FIRST_ISSUE, "user.login": OWNER}]))
    });
    lab.check("a missing repository is a rejected call", || {
        let arguments = json!({"owner": OWNER, "repo": "missing"});
        let failure = reader.fails(LIST_ISSUES, arguments, "upstream_error", "rejected")?;
        has(&failure, "/error/upstream/status", 404)
    });
    lab.check("creating an issue is refused by default", || {
        reader.fails(CREATE_ISSUE, issue.clone(), "policy_denied", "not_sent")?;
        same(&gitea.titles(lab, "garden")?, json!([{"title": FIRST_ISSUE}]))
    });
    lab.check("an allow rule lets it through", || {
        let created = writer.call(CREATE_ISSUE, issue.clone(), &[])?;
        has(&created, "/number", 2)?;
        has(&created, "/title", "Prune the roses & 장미")
    });
    lab.check("every read that can be filled in comes through", || {
        populate(&gitea.cli(lab, Some(json!([{"allow": "*"}])))?)?;
        sweep::reads(&reader, 130, |_| false, value_for)
    });
    Ok(())
}

/// Gives the repository one of most things, so that reads have something to return.
fn populate(admin: &Cli) -> Result<()> {
    let file = json!({"filepath": "beds.md", "content": "cm9zZXM=", "new_branch": "spring"});
    let in_repository = [
        ("issueCreateLabel", json!({"name": "weeds", "color": "#00aa00"})),
        ("issueCreateMilestone", json!({"title": "Spring"})),
        ("issueCreateComment", json!({"index": 1, "body": "Twice a week"})),
        ("repoCreateFile", file),
        ("repoCreatePullRequest", json!({"title": "Beds", "head": "spring", "base": "main"})),
        ("repoCreateRelease", json!({"tag_name": "v1"})),
        ("repoCreateWikiPage", json!({"title": "Home", "content_base64": "aGk="})),
    ];
    for (endpoint, mut arguments) in in_repository {
        let place = [("owner".to_owned(), json!(OWNER)), ("repo".to_owned(), json!("garden"))];
        arguments.as_object_mut().into_iter().for_each(|all| all.extend(place.clone()));
        admin.call(&format!("gitea.{endpoint}"), arguments, &[])?;
    }
    admin.call("gitea.orgCreate", json!({"username": "gardeners"}), &[]).map(drop)
}

fn value_for(path: &str, argument: &str) -> Option<Value> {
    Some(match argument {
        "owner" | "username" | "user" | "collaborator" | "target" => OWNER.into(),
        "repo" => "garden".into(),
        "org" => "gardeners".into(),
        "index" if path.contains("/pulls/") => 3.into(),
        "index" | "id" => 1.into(),
        "branch" | "ref" | "sha" | "base" => "main".into(),
        "head" => "spring".into(),
        "basehead" => "main...spring".into(),
        "tag" => "v1".into(),
        "filepath" => "README.md".into(),
        "archive" => "main.zip".into(),
        "diffType" => "diff".into(),
        "pageName" => "Home".into(),
        "q" => "garden".into(),
        "name" if path.starts_with("/gitignore") => "Rust".into(),
        "name" if path.starts_with("/licenses") => "MIT".into(),
        "name" if path.starts_with("/label") => "Default".into(),
        _ => return None,
    })
}

pub(super) const FIRST_ISSUE: &str = "Water the plants";

/// A fresh, offline Gitea with one user.
pub(super) struct Gitea {
    _server: Process,
    _home: TempDir,
    pub(super) origin: String,
    token: String,
}

impl Gitea {
    pub(super) fn start(lab: &Lab) -> Result<Self> {
        let (home, port) = (tempfile::tempdir()?, free_port()?);
        let gitea = |arguments: &str| command(home.path(), arguments);
        // A copy, because another user may be unable to enter the folder of installed peers.
        fs::copy(lab.programs.bin(Manager::Conda).join("gitea"), home.path().join("gitea"))?;
        let settings = home.path().join("app.ini");
        let template = include_str!("../../peers/gitea.ini");
        fs::write(&settings, template.replace("$PORT", &port.to_string()))?;
        process::give_away(home.path())?;
        process::give_away(&settings)?;

        process::output(&mut gitea("migrate"))?;
        let create = "admin user create --admin --must-change-password=false --password";
        let email = format!("{OWNER}@example.com");
        process::output(gitea(create).args([PASSWORD, "--username", OWNER, "--email", &email]))?;
        let issue_token = "admin user generate-access-token --raw --scopes all";
        let token = process::output(gitea(issue_token).args(["--username", OWNER]))?;

        let server = Process::serve(&mut gitea("web"), port)?;
        Ok(Self { _server: server, _home: home, origin: origin(port), token: token.trim().into() })
    }

    /// The binary as `add` sets it up, and then with a policy.
    pub(super) fn cli(&self, lab: &Lab, policy: Option<Value>) -> Result<Cli> {
        let url = format!("{}/swagger.v1.json", self.origin);
        let header = format!("Authorization: token {TOKEN_REFERENCE}");
        let cli = Cli::added(lab.binary, &["gitea", &url, "--header", &header], &self.token)?;
        match policy {
            Some(policy) => cli.with_policy(policy),
            None => Ok(cli),
        }
    }

    /// Creates a repository that has one issue.
    pub(super) fn create_repository(&self, lab: &Lab, name: &str) -> Result<()> {
        let admin = self.cli(lab, Some(json!([{"allow": "*"}])))?;
        let repository = json!({"name": name, "auto_init": true, "readme": "Default"});
        admin.call("gitea.createCurrentUserRepo", repository, &["id"])?;
        let issue = json!({"owner": OWNER, "repo": name, "title": FIRST_ISSUE});
        admin.call(CREATE_ISSUE, issue, &["id"]).map(drop)
    }

    /// The titles of a repository's issues, newest first.
    pub(super) fn titles(&self, lab: &Lab, repository: &str) -> Result<Value> {
        let reader = self.cli(lab, None)?;
        reader.call(LIST_ISSUES, json!({"owner": OWNER, "repo": repository}), &["title"])
    }
}

fn command(home: &Path, arguments: &str) -> Command {
    let mut gitea = process::unprivileged(home.join("gitea"));
    gitea.arg("--work-path").arg(home).arg("--config").arg(home.join("app.ini"));
    gitea.args(arguments.split(' ')).current_dir(home).env("HOME", home);
    gitea
}
