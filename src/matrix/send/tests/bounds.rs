use proptest::prelude::*;

use crate::markdown::{local_images, outside_code};
use crate::matrix::send::html::from_markdown;
use crate::matrix::send::split;
use crate::testing::seeded;

fn hostile(count: usize) -> Vec<String> {
    let nested = |open: &str, close: &str| format!("{}end{}", open.repeat(count), close.repeat(count));
    let wide = format!("{}|\n{}|\n", "|head".repeat(count / 10), "|-".repeat(count / 10));
    vec![
        nested(">", ""),
        nested("- ", ""),
        nested("> 1. ", ""),
        nested("*a **b ", " b** a*"),
        nested("![", "](a)"),
        nested("[", "]"),
        nested("\\(", ""),
        nested("$a `", ""),
        nested("<a ", ""),
        nested("http://", "。"),
        format!("```\nend{}", "\n".repeat(count)),
        format!("{wide}{}end", "a\n".repeat(count)),
        format!("|{}|b|c|\n|-|-|-|\n{}end", "a".repeat(count), "|1|2|3|\n".repeat(count)),
        format!("[a]: https://a.test/{}\n\n{}end", "a".repeat(count), "[a] ".repeat(count)),
        (0..count).map(|number| format!("[{number}]: a\n\n[{number}]\n\n")).collect::<String>() + "end",
    ]
}

#[test]
fn a_hostile_text_needs_little_stack_and_its_html_grows_no_faster_than_it() {
    let check = || {
        for text in hostile(5000) {
            let html = from_markdown(&text);
            assert!(html.contains("end") && html.len() < 10 * text.len() + 100_000, "{}", &text[..20]);
            let parts = split::parts(&text, usize::MAX, |part| part.len() < 6000).unwrap_or_default();
            assert!(parts.concat().len() < 10 * text.len(), "{}", &text[..20]);
            assert!(local_images(&text).len() <= 1);
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap().join().unwrap();
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_marks_give_ranges_that_fit_and_no_stand_in(
        marks in prop::collection::vec(prop::sample::select(&[
            "\\", "*", "_", "~", "$", "<", ">", "`", "```", "|", "|-|-|\n", "[", "]", "]: ", "(", ")", "!", "{", "- ", " ", "\t",
            "\n", "\r", "\n\n", "a", "1", "鸟", "。", "\u{feff}", "\0",
        ][..]), 0..40),
    ) {
        let text = marks.concat();
        prop_assert!(!from_markdown(&text).contains(|c| ('\u{fdd0}'..='\u{fdef}').contains(&c)), "a stand-in shows");
        prop_assert!(outside_code(&text).into_iter().all(|range| text.get(range).is_some()));
        prop_assert!(split::opening(&text, 20).len() <= 20);
    }
}
