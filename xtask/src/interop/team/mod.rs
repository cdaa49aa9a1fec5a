//! The deployment of `docs/team.md`, used by two people in Chromium and by their agents.

mod deployment;
mod person;

use anyhow::{Context, Result, ensure};
use rustix::process::Signal;
use serde_json::{Value, json};

use self::deployment::{Deployment, REPOSITORY};
use self::person::Person;
use super::gitea::{CREATE_ISSUE, LIST_ISSUES, OWNER, PASSWORD};
use super::lab::{Lab, has, same};

const TITLE: &str = "Order bulbs for the spring beds";
const COMMENT: &str = "Agreed, the budget covers it";

pub(super) fn run(lab: &Lab) -> Result<()> {
    let mut team = Deployment::start(lab)?;
    let analyst = Person::new(lab, &team, "analyst")?;
    let operator = Person::new(lab, &team, "operator")?;
    let console = format!("{}/console", team.origin);
    let approvals = format!("{console}/approvals");
    let arguments = json!({"owner": OWNER, "repo": REPOSITORY, "title": TITLE});
    let write = || analyst.call("write", &json!({"route": CREATE_ISSUE, "arguments": arguments}));

    lab.check("two people connect their own accounts", || {
        connect(&analyst)?;
        connect(&operator)
    });
    lab.check("Gitea sees each as themselves, through either replica", || {
        let people = [&analyst, &analyst, &operator, &operator];
        people.into_iter().try_for_each(|it| has(&who_am_i(it)?, "/data/login", it.account))
    });
    let id = text_at(&write()?, "/error/approval_id").context("the write was not parked")?;
    lab.check("one's write is parked, and they cannot approve it", || {
        let page =
            analyst.visit("own-call", &approvals, json!([]), "cannot approve your own call")?;
        ensure!(page.contains(TITLE) && !page.lines().any(|line| line.trim() == "Grant"), "{page}");
        same(&issues(&team)?, json!([]))
    });
    lab.check("the other sees the request, and grants it", || {
        let (comment, grant) = ("textarea[name=comment]", "button[value=grant]");
        let [comment, grant] = [comment, grant].map(|part| format!("#call-{id} {part}"));
        operator.visit("waiting", &approvals, json!([[comment, COMMENT]]), TITLE)?;
        let steps = json!([[comment, COMMENT], [grant]]);
        operator.visit("granted", &approvals, steps, "Granted 1 call").map(drop)
    });
    lab.check("it runs once, on the other replica", || {
        let has_parked = |line: &str| line.contains("call awaits approval") && line.contains(&id);
        let first = team.replicas.iter_mut().find(|it| it.process.log().lines().any(has_parked));
        let first = first.context("no replica parked it")?;
        first.signal(Signal::KILL)?;
        first.process.wait()?;
        has(&write()?, "/ok", true)?;
        has(&write()?, "/error/code", "approval_required")?;
        same(&issues(&team)?, json!([{"title": TITLE, "user.login": "analyst"}]))
    });
    lab.check("the console names both, and the audit has the comment", || {
        let activity = format!("{console}/activity");
        let page = operator.visit("activity", &activity, json!([]), CREATE_ISSUE)?;
        let names_both =
            |row: &str| [CREATE_ISSUE, "analyst", "operator"].iter().all(|it| row.contains(it));
        ensure!(page.lines().any(names_both), "{page}");
        let audit = team.cli.json(&["trace", "--audit", "--principal", "analyst"])?;
        has(&audit, "/audit/1/comment", COMMENT)
    });
    lab.check("somebody who is no auditor sees only their own activity", || {
        let page =
            analyst.visit("activity", &format!("{console}/activity"), json!([]), CREATE_ISSUE)?;
        let is_theirs = |row: &str| row.contains("userGetCurrent") && row.contains("operator");
        ensure!(page.contains("userGetCurrent") && !page.lines().any(is_theirs), "{page}");
        Ok(())
    });
    Ok(())
}

/// Follows the link of a refused call: signs in to the console, and then to Gitea.
fn connect(person: &Person) -> Result<()> {
    let refusal = who_am_i(person)?;
    has(&refusal, "/error/code", "login_required")?;
    let steps = json!([
        ["#sign-in"],
        ["[name=login]", person.account],
        ["[name=password]", PASSWORD],
        ["button:text('Sign-in')"],
        ["[value=consent] + button"],
        ["button[value=gitea]"],
        ["#user_name", person.account],
        ["#password", PASSWORD],
        ["form button.primary"],
        ["#authorize-app"],
    ]);
    let (link, done) =
        (text_at(&refusal, "/error/connect_url")?, format!("Connected as {}", person.account));
    person.visit("connected", &link, steps, &done).map(drop)
}

fn who_am_i(person: &Person) -> Result<Value> {
    person.call("read", &json!({"route": "gitea.userGetCurrent", "fields": ["login"]}))
}

fn issues(team: &Deployment) -> Result<Value> {
    let repository = json!({"owner": OWNER, "repo": REPOSITORY});
    team.admin.call(LIST_ISSUES, repository, &["title", "user.login"])
}

fn text_at(value: &Value, pointer: &str) -> Result<String> {
    let text = value.pointer(pointer).and_then(Value::as_str);
    text.map(String::from).with_context(|| format!("no {pointer} in {value}"))
}
