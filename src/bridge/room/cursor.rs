//! How far a room has been read.

/// Its text is a stored format: one position, or in the middle of a gap both, with a space between them.
#[derive(Clone, Debug, PartialEq)]
pub struct Cursor {
    /// Paging forward from here leaves out nothing that is unread.
    pub page: String,
    /// What had reached the homeserver by this sync and is unread sorts after all that was read.
    pub synced: String,
}

impl Cursor {
    pub fn at(position: &str) -> Self {
        Self::within(position, position)
    }

    /// In the middle of a gap that ends at `until`.
    pub fn within(page: &str, until: &str) -> Self {
        Self { page: page.to_owned(), synced: until.to_owned() }
    }

    pub fn read(text: &str) -> Self {
        text.split_once(' ').map_or_else(|| Self::at(text), |(page, until)| Self::within(page, until))
    }

    pub fn text(&self) -> String {
        if self.page == self.synced { self.page.clone() } else { format!("{} {}", self.page, self.synced) }
    }
}
