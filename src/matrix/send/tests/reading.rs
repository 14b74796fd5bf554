use crate::markdown::{local_images, outside_code};
use crate::matrix::send::html::from_markdown;

fn paragraph(markdown: &str) -> String {
    let html = from_markdown(markdown);
    html.strip_prefix("<p>").and_then(|html| html.strip_suffix("</p>")).unwrap_or(&html).to_owned()
}

#[test]
fn markup() {
    for (markdown, expected) in [
        (
            "**a**\n*b* _c_ __d e__ ~~f~~ **G**it",
            "<strong>a</strong><br><em>b</em> <em>c</em> <strong>d e</strong> <del>f</del> <strong>G</strong>it",
        ),
        ("**结论：**可以发布。", "<strong>结论：</strong>可以发布。"),
        (
            "这是**“重点”**吗，*（注）*和~~旧的。~~新的",
            "这是<strong>“重点”</strong>吗，<em>（注）</em>和<del>旧的。</del>新的",
        ),
        ("これは**「重要」**です。**注意！**次へ", "これは<strong>「重要」</strong>です。<strong>注意！</strong>次へ"),
        ("运行**`make`**即可", "运行<strong><code>make</code></strong>即可"),
        ("3~5天，**7~10天**", "3~5天，<strong>7~10天</strong>"),
        (r"**C:\dir\** `C:\a\*_~$<`", r"<strong>C:\dir\</strong> <code>C:\a\*_~$&lt;</code>"),
        (r"\*a\* snake\_case \~ \$5 `b` \<", "*a* snake_case ~ $5 <code>b</code> &lt;"),
        ("1\\. a\n\\- b\n\\# c", "1. a<br>- b<br># c"),
        ("$5 or $6 in `$HOME`, $a *b* c$ `d`", "$5 or $6 in <code>$HOME</code>, $a *b* c$ <code>d</code>"),
        ("```rust x\na < b\n```", "<pre><code class=\"language-rust\">a &lt; b\n</code></pre>"),
        ("3. a\n4. b", "<ol start=\"3\"><li>a</li><li>b</li></ol>"),
        ("a <img src=x onerror=y><br>", "a &lt;img src=x onerror=y&gt;&lt;br&gt;"),
        ("<script>\n**x**</script>", "&lt;script&gt;<br><strong>x</strong>&lt;/script&gt;"),
        ("```\"><b>\n```", "<pre><code class=\"language-&quot;&gt;&lt;b&gt;\"></code></pre>"),
    ] {
        assert_eq!(paragraph(markdown), expected);
    }
}

#[test]
fn formulas_paths_and_patterns_stay_as_written() {
    for text in [
        r"$a*b*c$ costs $5-$10, $$\{x\}$$",
        r"\(a *b* c\) and \[\sum_{i} x_i \\ \{y\}\], 即\(\alpha\)。",
        r"cut short: \(a + b, \[c",
        r"\hat{x}_i + y_{j} = \frac{a}{b}\,\%, \|v\| \; f^* + g^* \\ \text{a\_b}",
        "2*3*4, a*b*c, (a+b)*(c+d)*(e), x**2 + y**2",
        r"C:\Users\me\.config\_x\[1]\ and \\server\share\$x, D:\_a, dir\*.txt, E:\用户\_新",
        r"^\d+\.\d+\?$ and \(x",
        "src/**/*.rs and lib/**/*.ts, __init__.py, ~/a and ~/b",
        "[ERROR]: timeout",
    ] {
        assert_eq!(paragraph(text), text);
    }
    assert_eq!(paragraph("make \\\nall"), "make \\<br>all");
    assert_eq!(paragraph("$$\na\n- b\n\n= c\n$$"), "$$<br>a<br>- b<br><br>= c<br>$$");
}

#[test]
fn links_and_images() {
    let link = |target: &str, text: &str| format!("<a href=\"{target}\">{text}</a>");
    for (markdown, expected) in [
        ("[a](https://a.test/~b?x&y)", link("https://a.test/~b?x&amp;y", "a")),
        ("[a][b]\n\n[B]: https://a.test/", link("https://a.test/", "a")),
        ("<https://a.test/>", link("https://a.test/", "https://a.test/")),
        ("见https://a.test/鸟。然后", format!("见{}。然后", link("https://a.test/%E9%B8%9F", "https://a.test/鸟"))),
        ("![a](https://a.test/a.png)", link("https://a.test/a.png", "a")),
        ("![](https://a.test/a.png)", link("https://a.test/a.png", "https://a.test/a.png")),
        ("[![a](https://a.test/a.png)](https://b.test/)", link("https://b.test/", "a")),
        ("[a](javascript:x) [b](https://matrix.to/#/@bo:hs.test) [c](matrix:u/bo:hs.test)", "a b c".into()),
        ("![After](out/a.png) ![](<out/b c.png>) ![](C:\\out\\d%20e.png)", "After b c.png d e.png".into()),
    ] {
        assert_eq!(paragraph(markdown), expected);
    }
}

#[test]
fn local_images_are_those_outside_code_that_name_no_server() {
    let markdown = r"![x](<after 1.png>) ![](out/%E9%B8%9F.png 'title') ![](100%.png) ![](C:\a\.b\c.png) ![r] ![](<after 1.png>)
![](https://a.test/a.png) ![](//a.test/a.png) ![](\\host\a.png) ![](data:image/png;base64,AA) ![]() [a](link.png) `![](span.png)`

| a |
|---|
| ![](cell.png) |

```
![](block.png)
```

[r]: ~/r.png";
    assert_eq!(
        local_images(markdown),
        ["after 1.png", "out/鸟.png", "100%.png", r"C:\a\.b\c.png", "~/r.png", "cell.png"]
    );
    #[cfg(unix)]
    assert_eq!(local_images("![](file:///w/a%20b.png) ![](file://host/c.png)"), ["/w/a b.png"]);
}

#[test]
fn what_is_outside_code() {
    let cases: &[(&str, &[&str])] = &[
        ("", &[]),
        ("`a`", &[]),
        ("鸟~\\x `a` b ``c\n`d`` e", &["鸟~\\x ", " b ", " e"]),
        ("<think>\r\na\r\n</think>\r\nUse `<think>`.", &["<think>\r\na\r\n</think>\r\nUse ", "."]),
        ("a\n```\nb\n```\nc\n\n~~~\nopen", &["a\n", "\nc\n\n"]),
        ("> - a\t`b`\n>   c `d`", &["> - a\t", "\n>   c "]),
        ("|a|b|\n|-|-|\n|\\| `c`|`d\\|`|", &["|a|b|\n|-|-|\n|\\| ", "|", "|"]),
    ];
    for (markdown, expected) in cases {
        assert_eq!(outside_code(markdown).into_iter().map(|range| &markdown[range]).collect::<Vec<_>>(), *expected);
    }
}
