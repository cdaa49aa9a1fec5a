//! Parked calls.

use std::time::Duration;

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use serde_json::json;
use sr_ports::stores::{Answer, ApprovalRecord, ParkedCall, ParkingLimit, SignedAnswer};

use super::{Store, equal, odd_texts};

const HOUR: Duration = Duration::from_secs(3600);

fn call(id: &str, digest: &str) -> ParkedCall {
    ParkedCall::new(id, digest, "shop.pay", json!({"answer": "granted", "n": u64::MAX}), HOUR)
}

pub(super) async fn a_call_is_parked_answered_and_spent_once_among_racers<S: Store>(
    one: &S,
    other: &S,
) -> Result<()> {
    let racers = || [one, other].into_iter().cycle().take(8);
    let parking = racers().zip(0..).map(|(store, n)| store.park(call(&format!("id{n}"), "digest")));
    let mut parked = try_join_all(parking).await?;
    parked.dedup();
    equal((parked.len(), &one.list().await?), (1, &parked))?;
    equal((other.spend("digest").await?, other.count_waiting().await?), (None, 1))?;

    let id: String = parked.into_iter().map(|call| call.id).collect();
    let answered = try_join_all(racers().map(|store| store.answer(&id, Answer::Granted))).await?;
    equal(answered.into_iter().filter(|was_first| *was_first).count(), 1)?;
    let spent = try_join_all(racers().map(|store| store.spend("digest"))).await?;
    equal(spent.into_iter().flatten().collect(), vec![Answer::Granted])?;
    equal((one.list().await?.len(), one.history(9).await?.len()), (0, 1))
}

pub(super) async fn a_refusal_stands_and_keeps_its_name_and_comment<S: Store>(
    one: &S,
    other: &S,
) -> Result<()> {
    let mut parked = one.park(call("id", "digest").with_subject("analyst")).await?;
    let signed =
        SignedAnswer::new(Answer::Refused, Some("operator".into())).with_comment("not now");
    ensure!(other.sign("id", signed.clone()).await? && !one.answer("id", Answer::Granted).await?);
    equal(one.count_waiting().await?, 0)?;
    parked.sign(signed.clone());
    equal(&one.park(call("again", "digest")).await?, &parked)?;
    equal(one.spend_signed("digest").await?, Some(signed.clone()))?;
    equal(one.history(9).await?, vec![ApprovalRecord::new(&parked, signed)])
}

pub(super) async fn expired_calls_and_prompts_are_not_listed<S: Store>(
    one: &S,
    other: &S,
) -> Result<()> {
    let (mut expired, mut prompt) = (call("expired", "digest"), call("prompt", "another"));
    (expired.expires_at_ms, prompt.is_prompt) = (expired.parked_at_ms - 10, true);
    one.park(prompt).await?;
    one.park(expired).await?;
    equal((other.list().await?, other.count_waiting().await?), (Vec::new(), 0))?;
    ensure!(!other.answer("expired", Answer::Granted).await?);
    ensure!(other.answer("prompt", Answer::Granted).await?);
    equal(&*other.park(call("anew", "digest")).await?.id, "anew")
}

pub(super) async fn one_subject_cannot_fill_the_store<S: Store>(one: &S, other: &S) -> Result<()> {
    for (subject, size, most) in
        [("many", 0, ParkingLimit::PER_SUBJECT.calls), ("large", 6 << 20, 2)]
    {
        let numbered = |n| {
            let id = format!("{subject}{n}");
            ParkedCall::new(&id, &id, "shop.pay", json!("x".repeat(size)), HOUR)
                .with_subject(subject)
        };
        for n in 0..most {
            one.park(numbered(n)).await?;
        }
        let refusal = other.park(numbered(most)).await.err();
        ensure!(refusal.is_some_and(|error| error.message().contains("too many")));
        other.park(numbered(0)).await?;
    }
    Ok(other.park(call("id", "digest").with_subject("analyst")).await.map(drop)?)
}

pub(super) async fn odd_text_in_calls_stays_itself<S: Store>(one: &S, other: &S) -> Result<()> {
    let (texts, mut calls) = (odd_texts(), Vec::new());
    for text in &texts {
        let call = ParkedCall::new(text, text, text, json!({text: text}), HOUR).with_subject(text);
        one.park(call.clone()).await?;
        calls.push(call);
    }
    equal(other.list().await?, calls)?;
    for text in &texts {
        let signed = SignedAnswer::new(Answer::Granted, Some(text.clone())).with_comment(text);
        ensure!(other.sign(text, signed.clone()).await?);
        equal(one.spend_signed(text).await?, Some(signed))?;
    }
    Ok(())
}
