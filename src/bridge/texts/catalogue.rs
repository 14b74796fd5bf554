//! Looks up a message in a room's language.

use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

pub(super) const ENGLISH: &str = include_str!("en.ftl");
pub(super) const CHINESE: &str = include_str!("zh.ftl");

/// `words!(language, "called", name = "wren")`. A test checks each use against both catalogues.
macro_rules! words {
    ($language:expr, $id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $language.format($id, &fluent_bundle::FluentArgs::from_iter::<[(&str, fluent_bundle::FluentValue<'_>); _]>(
            [$((stringify!($name), $value.into())),*],
        ))
    };
}
pub(crate) use words;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

fn bundle(tag: &str, source: &str) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(Vec::from_iter(tag.parse()));
    // The invisible marks around a value would be copied along with a code or a name.
    bundle.set_use_isolating(false);
    bundle.add_resource_overriding(FluentResource::try_new(source.into()).unwrap_or_else(|(parsed, _)| parsed));
    bundle
}

impl Language {
    pub fn tag(self) -> &'static str {
        if self == Self::Chinese { "zh" } else { "en" }
    }

    /// By a tag such as `zh` or `zh-CN`, or by its name.
    pub fn named(name: &str) -> Option<Self> {
        match name.split(['-', '_']).next()?.to_lowercase().as_str() {
            "en" | "english" => Some(Self::English),
            "zh" | "chinese" | "中文" | "简体中文" => Some(Self::Chinese),
            _ => None,
        }
    }

    pub fn format(self, id: &str, arguments: &FluentArgs<'_>) -> String {
        static EN: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| bundle("en", ENGLISH));
        static ZH: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| bundle("zh", CHINESE));
        let bundle = if self == Self::English { &*EN } else { &*ZH };
        let pattern = bundle.get_message(id).and_then(|message| message.value());
        debug_assert!(pattern.is_some(), "there is no message {id}");
        pattern.map_or(id.into(), |it| bundle.format_pattern(it, Some(arguments), &mut Vec::new()).into_owned())
    }

    /// Chinese has no space between sentences.
    pub fn sentences(self, sentences: impl IntoIterator<Item = Option<String>>) -> String {
        Vec::from_iter(sentences.into_iter().flatten()).join(if self == Self::English { " " } else { "" })
    }

    /// In its `units` largest units.
    pub fn duration(self, seconds: u64, units: usize) -> String {
        let (minutes, hours) = (seconds / 60, seconds / 3600);
        let all = [("days", hours / 24), ("hours", hours % 24), ("minutes", minutes % 60), ("seconds", seconds % 60)];
        let largest = all.iter().position(|(_, count)| *count > 0).unwrap_or(all.len() - 1);
        let shown = all[largest..].iter().take(units).filter(|(_, count)| *count > 0 || seconds == 0);
        shown.map(|(unit, count)| words!(self, unit, count = *count)).collect::<Vec<_>>().join(" ")
    }
}
