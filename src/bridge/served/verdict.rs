//! Whether words are a yes or a no. Any that could mean either are neither, so the person is asked again.

use super::spelling;

const YES: &[&str] = &[
    "✅",
    "👍",
    "yes",
    "y",
    "yeah",
    "yep",
    "ok",
    "okay",
    "sure",
    "go ahead",
    "do it",
    "approve",
    "approved",
    "allow",
    "是",
    "是的",
    "好",
    "好的",
    "好啊",
    "好吧",
    "行",
    "可以",
    "同意",
    "批准",
    "允许",
    "允許",
    "确认",
    "確認",
    "没问题",
    "沒問題",
];
const ALWAYS: &[&str] = &["always", "始终", "始終", "总是", "總是"];
const NO: &[&str] = &[
    "❌",
    "👎",
    "no",
    "n",
    "nope",
    "reject",
    "rejected",
    "deny",
    "否",
    "不",
    "不是",
    "不行",
    "不好",
    "不要",
    "不用",
    "不用了",
    "不可以",
    "不同意",
    "不批准",
    "不允许",
    "不允許",
    "拒绝",
    "拒絕",
];
/// Phrases that begin like a no, and are none.
const NO_OBJECTION: &[&str] =
    &["no problem", "no problems", "no prob", "no worries", "no objection", "no objections", "no need to ask"];
const POLITE: &[&str] = &["please", "pls", "thanks", "thank you", "thx", "请", "請", "谢谢", "謝謝"];

#[derive(Debug, PartialEq)]
pub enum Verdict<'a> {
    /// With `lasting`, for the rest of the turn.
    Yes {
        lasting: bool,
    },
    No {
        reason: Option<&'a str>,
    },
}

pub fn read(words: &str) -> Option<Verdict<'_>> {
    yes(words).or_else(|| no(words))
}

/// What follows the longest of the phrases that the text opens with.
fn after_any<'a>(text: &'a str, phrases: &[&str]) -> Option<&'a str> {
    phrases.iter().filter_map(|phrase| spelling::after(text, phrase)).min_by_key(|rest| rest.len())
}

/// A yes with a condition approves nothing, so every word must be one that we know.
fn yes(mut rest: &str) -> Option<Verdict<'static>> {
    let (mut agrees, mut lasting) = (false, false);
    while !spelling::is_wordless(rest) {
        let (yes, always) = (after_any(rest, YES), after_any(rest, ALWAYS));
        (agrees, lasting) = (agrees || yes.is_some(), lasting || always.is_some());
        rest = yes.or(always).or_else(|| after_any(rest, POLITE))?;
    }
    (agrees || lasting).then_some(Verdict::Yes { lasting })
}

/// A reason must be set off, since 不错 and 不用问了 are no refusals.
fn no(words: &str) -> Option<Verdict<'_>> {
    let rest = after_any(words, NO).filter(|_| after_any(words, NO_OBJECTION).is_none())?;
    if spelling::is_wordless(after_any(rest, POLITE).unwrap_or(rest)) {
        return Some(Verdict::No { reason: None });
    }
    let is_set_off = spelling::chars(rest).next().is_some_and(|(_, c)| spelling::is_pause(c));
    (is_set_off && yes(rest).is_none()).then(|| Verdict::No { reason: Some(spelling::past_punctuation(rest).trim()) })
}

#[cfg(test)]
#[test]
fn only_a_plain_yes_approves_and_a_reason_keeps_its_characters() {
    let check = |expected: Option<Verdict<'_>>, all: &[&str]| {
        all.iter().for_each(|words| assert_eq!(read(words), expected, "{words}"));
    };
    let yes = [
        " Yes.",
        "✅\u{fe0f}",
        "ＹＥＳ！",
        "yes please",
        "OK, go ahead. Thanks!",
        "同意。",
        "好的～",
        "好的谢谢",
        "“是”",
    ];
    check(Some(Verdict::Yes { lasting: false }), &yes);
    check(Some(Verdict::Yes { lasting: true }), &["always", "yes, always", "始终允许"]);
    check(Some(Verdict::No { reason: None }), &["NO!", "ｎｏ", "不行。", "不同意", "no thanks", "不用了，谢谢"]);
    check(
        Some(Verdict::No { reason: Some("./ｓｔａｇｉｎｇ 先用。") }),
        &["No, ./ｓｔａｇｉｎｇ 先用。", "不行，./ｓｔａｇｉｎｇ 先用。"],
    );
    check(
        None,
        &["", "please", "👀", "yes?", "yesterday", "yes, but not on main", "yes no", "not ok", "always ask first"],
    );
    check(
        None,
        &[
            "no?",
            "no problem",
            "no, go ahead",
            "可以吗",
            "好的，但不要在 main 上",
            "好像不行",
            "不错",
            "不行吗",
            "不用问了",
        ],
    );
}
