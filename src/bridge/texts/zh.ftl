### The Chinese of en.ftl.

## Lengths of time

days = { $count } 天
hours = { $count } 小时
minutes = { $count } 分钟
seconds = { $count } 秒
just-now = 刚刚
ago = { $time }前

## !help

help-help = !help：显示此列表
help-stop = !stop：停止当前这一轮
help-status = !status：查看有什么需要你处理，以及 Agent 在做什么
help-steer = !steer <内容>：给当前这一轮补充说明
help-peers = !peers：列出协作者
help-stop-one = !stop <名称>：停止 !status 列出的任务、协作者、后台任务、目标或定时任务
help-stop-all = !stop all：停止各房间发起的全部工作（限私密房间）
help-away = !away：把电脑上提问或完成的会话以消息列的形式带到这里
help-away-off = !away off：不再带到这里
help-diff = !diff [任务]：查看改动
help-merge = !merge [任务]：把任务的改动合并到分支，并结束任务
help-drop = !drop [任务]：结束任务，其工作保留为一个分支
help-task = !task <请求>：在消息列中、用独立分支完成它
help-retry = !retry：在失败或停止之后继续，或恢复暂停的目标
help-plan = !plan [请求 | off]：让 Agent 先制定计划
help-goal = !goal [目标 | pause | resume | clear]：让它一轮轮工作直到达成
help-schedules = 需要定时执行的事，直接说出来即可，例如：每个工作日 9 点检查构建
help-cron = 此 DSH 没有定时任务。需要定时执行的事，请让 cron 运行 dsh-parley ask 或 post
help-permission = !permission [预设]：查看或设置它的权限
help-of-dsh = !<名称>：DSH 的其他命令或技能
help-new = !new：开始新会话
help-use = !use <工作区或路径>：切换到另一个工作区
help-sessions = !sessions：列出工作区的会话
help-resume = !resume <编号>：继续其中一个会话
help-share = !resume share：回到本房间之前的会话，并与这里的所有人共享
help-compact = !compact：压缩会话历史
help-name = !name [名称]：查看或设置名称，供其他会话和脚本联系
help-model = !model [名称]：查看或设置模型
hello = 你好！在这里给我发消息，我会回复。发送 !help 可查看命令。想和别人一起用，请邀请我加入他们的房间。

## Why a command does not run

did-you-mean = 你是想用这个命令吗？{ $help }
no-command = 没有这个命令或技能。发送 !help 可查看列表。
owners-only = 只有所有者可以使用这个命令。
approvers-only = 只有所有者或审批人可以使用这个命令。你可以停止自己发起的那一轮。
no-longer-owner = 发送者已不再是所有者，该命令未执行。
stop-all-elsewhere = 只有所有者能用这个命令，且房间里的其他成员都须是所有者。没有停止任何工作。
resume-elsewhere = 只有房间里的其他成员都是所有者时，才能列出和继续会话。
stale-command = 该命令是在插件离线期间发出的，已忽略。
edited-command = 编辑过的消息不算命令或答复，请重新发一条。
command-queued = 等 Agent 处理完前面的消息，就会执行。
command-failed = 操作失败：{ $cause ->
        [no-workspace] 尚未设置工作区
        [workspace-not-found] 工作区不存在
        [session-inspection-failed] DSH 无法读取工作区的会话
        [conversation-not-created] DSH 未能创建会话，请检查预设和权限
        [tool-registration-failed] DSH 未接受 Matrix 工具
        [host-unsupported] 此 DSH 版本缺少插件所需的服务
        [disk-full] 磁盘已满
       *[other] { $cause }。请运行 dsh-parley doctor
    }。

## !stop and !steer

no-turn = 当前没有正在进行的一轮。
stopped = 已停止。
not-stopped = DSH 未能停止这一轮。
stopped-one = 已停止 { $name }。
goal-paused = 已停止 { $name }。发送 !retry 即可继续。
not-stopped-one = DSH 未能停止 { $name }。
asked-to-stop = 已请 { $name } 停止为本房间所做的工作。
no-such-work = 没有叫这个名字的协作者在为本房间工作，因此什么也没停止。!status 会列出正在进行的工作；单独发送 !stop 可停止 Agent。
stopped-all = 已停止各房间发起的全部工作。后台任务、目标和定时任务：{ $pieces } 个；进行中的轮次：{ $turns } 个；丢弃的消息：{ $dropped } 条。
not-all-stopped = 有一部分未能停止，请在 DSH 中查看。
dropped = 所有者已停止全部工作。在这里排队的消息不会得到回复。
steered = Agent 会在下一步读到这条补充。
not-steered = DSH 未接受这条补充。

## !name, !compact and !model

called = 此会话的名称是 { $name }。
no-names = Crosstalk 未开启，会话没有名称。
name-invalid = 名称须包含字母或数字，且不能形似 ref。
name-taken = 已有其他会话使用这个名称。
name-not-stored = 名称未能保存。请运行 dsh-parley doctor。
nothing-to-compact = 目前没有可压缩的内容。
model-is = 当前模型是 { $model }。
default-model = 当前使用 DSH 的默认模型。
several-models = 有多个提供方提供这个模型。
no-such-model = 没有叫这个名字的模型。
choose-model = 请发送 !model 加上以下之一：
model-chosen = 此会话已改用 { $model }。
model-not-chosen = DSH 未能切换到该模型，原因见其终端。

## !new, !use, !sessions and !resume

fresh = 已开始新会话。
name-a-workspace = 请发送 !use 加上工作区名称。
no-such-workspace = 没有叫这个名字的工作区。
several-workspaces = 有多个工作区叫这个名字，请给出路径。
no-such-folder = 没有这个文件夹。
folder-too-wide = 该文件夹不能作为工作区：它是或包含你的主目录或 DSH 的目录，或位于 DSH 的目录之内。
folder-elsewhere = 没有位于该路径的工作区。只有房间里的其他成员都是所有者时，才能添加新的工作区。
task-stays = 任务只能留在自己的副本中。请在它的消息列之外发送 !use。
already-in = 已经在 { $workspace } 中工作。
now-in-fresh = 已切换到 { $workspace }，并开始新会话。
now-in-last = 已切换到 { $workspace }，回到那里的上一个会话。
untitled = 无标题
this-rooms = 本房间的
waits-for-you = 等你处理
is-running = 进行中
older-in-dsh = 另有 { $count } 个更早的会话在 DSH 中。
how-to-resume = 发送 !resume 加上编号，即可在这里继续。
nothing-to-resume = 此工作区没有可继续的会话。
list-first = 请先发送 !sessions，再发送 !resume 加上列表中的编号。
not-resumable = 该会话已无法在这里继续，请重新发送 !sessions。
continuing = 继续“{ $title }”。
no-earlier = 这里没有更早的会话。
earlier-is-private = 之前的会话是私密的，不能在这里共享。
earlier-is-gone = 之前的会话已归档或删除。
shared = 已回到之前的会话。现在这里的每个人都可以询问其中的全部内容。

## !status and !peers

status-no-conversation = 本房间还没有会话。请在 DSH 中向其工作区里的某个会话发一条消息。
status-idle = Agent 空闲中。
status-waiting = Agent 正在等待审批或答复。
status-thinking = Agent 正在思考。
status-tool = Agent 正在使用工具 { $tool }。
status-step = { $step }。
status-began = 这一轮已进行 { $time }。
status-seconds = { $count } 秒
status-queue = 排队的消息：{ $count } 条。
status-work = 正在为它工作的：
status-workspace = 工作区：{ $title }（{ $path }）
status-conversation = 会话：{ $title }
status-model = 模型：{ $model }
needs-nothing = 没有需要你处理的事。
needs-one = 需要你处理：{ $what }
needs-many = 有 { $count } 件事需要你处理：
needs-dsh = 一项只能在 DSH 中作出的决定
needs-mending = 消息无法送达
needs-retry = 有一轮没做完（!retry）
needs-goal-retry = 目标已中止（!retry）
a-decision = 一项决定
desk-waits = 电脑上的“{ $title }”（!away）
desk-runs = { $title }（电脑）：{ $step }
count-working = { $count } 项进行中
status-mode = 模式：{ $mode }
mode-plan = 计划
mode-away = 离开
status-todo = 待办（已完成 { $done }/{ $all }）：{ $next }
status-context = 上下文：已用 { $percent }%
status-tokens = 今日 token：{ $here }
status-all-tokens = 今日 token：本房间 { $here }，合计 { $all }
earlier-peers = 未列出：{ $count } 个房间已不再使用的空闲会话，可用 !sessions 查看。
status-elsewhere = 其他房间：
and-more = 另有 { $count } 项
at-work = 工作中
step-for = { $step }，{ $time }
a-while = 一段时间
is-working = { $name } 正在工作
count-waiting = { $count } 条排队中
workers = 本房间的协作者：
no-workers = 本房间没有协作者。
other-peers = 其他会话：
peer-working = { $name }：工作中
peer-idle = { $name }：空闲
peer-waiting = { $name }：等人处理
peer-folder = ，位于 { $folder }
peer-title = ，“{ $title }”
peer-room = ，服务于 { $room }

## Progress

step-thinking = 正在思考
step-waiting = 正在等待审批或答复
step-tool = 正在使用工具 { $what }
step-running = 正在运行 { $what }
step-reading = 正在读取 { $what }
step-editing = 正在编辑 { $what }
step-searching = 正在搜索 { $what }
step-fetching = 正在获取 { $what }
step-delegating = 正在委派 { $what }
step-asking = 正在询问 { $what }
todos = 待办，已完成 { $done }/{ $all }：
worker-reported = 有协作者报告了进度。
finished = 已完成。
finished-in = 已完成，用时 { $time }。
unfinished = 未完成。

## What became of a request

turn-failed = { $cause ->
        [balance] 模型账户余额不足，请充值。
        [too-long] 会话太长，模型处理不了。所有者可以发送 !compact 或 !new。
        [service] 模型服务出现故障，请稍等。
        [rate] 模型服务正在限流，请稍等。
        [network] DSH 连不上模型服务，请检查网络。
        [key] 模型服务不接受 DSH 的密钥，请在 DSH 的设置中更正。
       *[other] Agent 这一轮失败了，原因见 DSH。
    }
turn-interrupted = Agent 还没做完，DSH 就重启了。
turn-stopped = Agent 还没做完就被停止了。
how-to-retry = 发送 !retry 即可继续。
ask-again = 再问一次即可继续。
compacted = DSH 已压缩会话以适应模型的上限。较早的内容 Agent 现在只有摘要。
turn-unknown = DSH 无法确定 Agent 这一轮的结果。请在 DSH 中查看会话，或再问一次。
no-text = Agent 结束了这一轮，但没有给出回答。请再问一次。
answer-is-above = Agent 已完成，回答见上文。
cut-off = （已达到模型的长度上限，内容被截断。请让它继续。）
whole-answer = 完整回答
message-removed = 该消息已从 DSH 的队列中移除，不会得到回复。
message-refused = DSH 拒收了该消息。请在其终端查看原因，然后重新发送。
message-waits = { $cause ->
        [no-conversation] 本房间还没有会话。请在 DSH 中向其工作区里的某个会话发一条消息，或由所有者发送 !new。
        [no-workspace] 本房间没有工作区。请在 DSH 的 Parley 卡片上选择一个，或由所有者发送 !use 加上工作区名称。
        [workspace-not-found] 本房间的工作区已不存在。请在 DSH 的 Parley 卡片上另选一个，或由所有者发送 !use 加上工作区名称。
        [conversation-not-created] DSH 未能为本房间创建会话。请在 Parley 设置中检查预设和权限。
        [permissions] DSH 未能应用本房间的权限。请在 Parley 设置中检查。
       *[other] 会话暂时无法接收消息，原因见 DSH 的 Parley 卡片。
    }你的消息会继续排队。
missed = { $count ->
        [1] 这条请求发出后 DSH 离线太久，因此没有执行。如果仍然需要，请重新发送。
       *[other] 到这条为止的 { $count } 条请求发出后，DSH 离线太久，因此都没有执行。仍然需要的请重新发送。
    }
answered-before = 这里有些请求已有回答，但此 DSH 没有记录，可能是从备份恢复过。它们不会重新执行，Agent 也不记得它们。
answer-in-dsh = 本房间已无权查看那个会话，因此 Agent 的回答没有发到这里。回答在 DSH 中。
answer-in-private = 本房间已无权查看那个会话，因此 Agent 的回答没有发到这里。回答在所有者的私聊中。
from-room = 来自 { $room } 之前的会话：

## Files

file-not-posted = 文件 { $name } 未发送：{ $why }。
file-outside = 它不在工作区内
file-missing = 它不存在
file-irregular = 它不是普通文件
file-over-limit = 它大于 10 MiB
file-unreadable = 无法读取
file-no-image = 它不是 PNG、JPEG、GIF 或 WebP 图片
file-not-approved = 需要审批，但未获批准
file-too-large = 超过了主服务器允许的大小
file-refused = 主服务器拒绝了上传（HTTP { $status }）
file-failing = 多次上传均失败
file-copy-unreadable = 无法读取为它保留的副本
too-many-files = 一轮最多发送 { $count } 个文件，其余的在工作区中。

## Why a message is not taken

too-many-chats = Agent 的聊天已达 10,000 个的上限，无法在新的消息列中回答。请在房间里或已有的消息列中发言。
too-many-turns = 访客在这里每小时最多提问 20 次。这一小时结束前，你的消息不会得到回复。
missed-some = Agent 未能从主服务器取回本房间较早的一些消息。如果你的消息没有得到回复，请重新发送。
unsigned = 这条消息来自你尚未验证的设备，Agent 没有读取。请用你的另一台设备或恢复密钥验证此设备，然后重新发送。
identity-reset = 你的身份已被重置，Agent 没有读取这条消息。如果是你本人操作的，请在 DSH 的 Parley 卡片上点击“接受身份”，然后重新发送。
unproven = 这不算数：消息须来自你已验证的设备，且身份须是插件已知的那个。
as-guest = 你的消息来自插件无法信任的设备，因此按访客处理，你的答复也不会算数。请暂时在 DSH 中审批。请在 Matrix 客户端中验证此设备，或在 DSH 的 Parley 卡片上接受你的新身份。
unconfirmed = 本房间是新建的且未加密，因此你在这里算作访客。请在你与 Agent 的加密私聊中，或在 DSH 的 Parley 卡片上确认本房间。
unreadable = Agent 无法读取这条消息。{ $cause ->
        [unverified] 你的客户端不向未验证的设备提供密钥。请验证 Agent 的设备，或请其所有者在 DSH 的 Parley 卡片上输入恢复密钥，然后重新发送。
        [withheld] 你的客户端拒绝向 Agent 提供密钥。请解除对 Agent 设备的屏蔽，然后重新发送。
        [damaged] 消息在传输中损坏，请重新发送。
        [wrong-sender] 它的密钥属于另一位用户，而该用户的设备未经交叉签名。桥接程序须先交叉签名自己的设备。
        [not-encrypted] 本房间已加密，而这条消息没有。请用支持加密的客户端发送。
       *[no-key] 它的密钥没有送达 Agent，请重新发送。如果仍然不行，请先在 Element 中发送 /discardsession。
    }
not-transcribed = 这条语音未能转写：{ $why }。请改用文字。
voice-too-long = 它超过 10 分钟或大于 10 MiB
voice-too-many = 访客每小时最多 20 条
voice-download = 下载失败
voice-key = DSH 无法读取转写服务的密钥
voice-unreachable = 连不上转写服务
voice-certificate = 转写服务的 TLS 证书不受信任
voice-no-transcript = 转写服务没有返回文字
voice-timeout = 用时超过一分钟
voice-silent = 没有听到任何话
voice-status = 转写服务{ $meaning ->
        [key] 不接受密钥
        [payment] 要求付费
        [address] 没有这个地址或模型
        [size] 不接受这么大的语音
        [format] 不支持这种音频格式
        [rate] 正在限流
        [refusal] 拒绝了请求
       *[other] 出现故障
    }（HTTP { $status }）

## Why a chat has another conversation

conversation-archived = 会话已归档，这里将开始新会话。
conversation-deleted = 会话已删除，这里将开始新会话。
workspace-changed = 工作区已更改，会话也随之更换。
not-private = 本房间不再是私密的，这里将开始新会话。之前的会话仍保留在 DSH 中。
not-main = 这里不再是主房间，因此重新使用自己的会话。
late-guest = 会话中有后加入的成员无权阅读的消息，这里将开始新会话。
how-to-share = 所有者可以发送 !resume share 回到那个会话，并与这里的所有人共享。

## Approvals and questions

review-plan = 批准这个计划：
approve-call = 批准 { $tool }：
approve-tool = 批准工具 { $tool } 吗？
approve-preset = 批准 { $preset } 权限吗？
preset-warning = 批准后，Agent 在此会话中可以修改任何文件、运行任何命令，没有沙箱，也无需审批。
for-worker = 由协作者 { $worker } 发起。
for-script = 由脚本发起。
still-waits = 此请求已等待你的决定一个小时。
poll-approve = 批准
poll-reject = 拒绝
poll-always = 这一轮内都批准此工具
poll-keep-planning = 继续修改计划
agent-asks = Agent 提问：
for-guest = 由访客 { $user }（{ $label }）发起，十分钟后过期。
reason = 理由：
several-numbers = （可以选多个编号。）
all-in-file = 内容太长，一条消息放不下。全文见上面的文件 { $name }。
more-in-file = （另有 { $count } 个字符在文件中。）
answer-by-reply = 请回复这条消息，写上{ $answer }。
answer-by-code = 请发送 { $code }，后面写上{ $answer }。
number-or-words = 编号或你自己的话
line-for-each = 编号或你自己的话，每个问题一行
approve-by-reply = 请用 ✅ 或 ❌ 回应，或回复“同意”或“拒绝”。“拒绝”后面可以写理由。
approve-by-code = 请发送“{ $code } 同意”或“{ $code } 拒绝”。“拒绝”后面可以写理由。
approve-always = 把“同意”换成“始终”，则这一轮内都允许使用此工具。
unknown-arguments = 这里无法得知它的参数。
request-not-posted = 它未能完整发到这里。
only-in-dsh = 只能在 DSH 中答复。
waits-in-dsh = 正在等待一项无法在这里显示的审批或答复，请到 DSH 中处理。
asked-in-private = 正在等待所有者，已私下询问。
no-approvals = 这是访客发起的，需要审批；而此会话的审批策略是 never，因此被拒绝。可以由所有者来发起。
waits-for-answer = 这项请求得到答复之前，你的消息会一直排队。{ $how }
names-no-request = 这不算数，因为没有指明是哪项待处理的请求。{ $how }
request-closed = 该请求已经结束。
needs-code = 在加密房间中，答复须是一条以请求代码开头的消息。
not-yours = 只有所有者或审批人可以答复。请求仍在等待。
too-early = 请求还没有完整发到这里，这次答复不算数。
one-call = 这只能逐次批准。请求仍在等待。
not-yes-or-no = 看不出是同意还是拒绝。请求仍在等待。
one-line-each = 请每个问题写一行。请求仍在等待。
one-number = 这个问题只能选一个编号。请求仍在等待。
no-such-number = 没有这个编号。请求仍在等待。
approved-by = { $name } 已批准：{ $what }
approved-for-turn = { $name } 已批准，这一轮内均有效：{ $what }
rejected-by = { $name } 已拒绝：{ $what }
answered-by = { $name } 已答复：{ $what }
plan-approved-by = { $name } 已批准，Agent 将执行计划。
plan-rejected-by = { $name } 已拒绝，Agent 将继续修改计划。
approved-in-dsh = 已在 DSH 中批准：{ $what }
rejected-in-dsh = 已在 DSH 中拒绝：{ $what }
answered-in-dsh = 已在 DSH 中答复：{ $what }
withdrawn = 请求已撤回：{ $what }
expired = 十分钟内无人答复。

## Confirming a room

is-room-yours = 未加密的房间“{ $name }”是你的吗？只要有你的密码就能创建它，所以你在那里算作访客。如果是，请发送“{ $code } 是”。如果不是，请发送“{ $code } 否”，Agent 会退出该房间。
room-confirmed = 已确认。从下一条消息起，你在该房间就是所有者。
room-left = Agent 将退出该房间。如果它不是你创建的，请修改密码，并登出你不认识的设备。
not-stored = 未能保存。请运行 dsh-parley doctor，然后重新发送。

## Work that goes on after its turn

ended-by-restart = { $kind ->
        [goal] DSH 重启了，这条请求的目标已中止。发送 !retry 即可继续。
        [job] DSH 重启了，这条请求的后台任务已结束。请让 Agent 重新启动它。
       *[other] 协作者还没做完这条请求的工作，DSH 就重启了。请让 Agent 继续。
    }
reported-elsewhere = 这条请求的后台工作已有结果，但当时 Agent 正忙于别的事。请向它询问结果。
mail-held = Agent 之间已多次互发消息而没有人参与，因此发给 { $name } 的消息暂被搁置。有人向那个会话发消息，或让别的会话给它发消息后，就会继续。
peer-waits-here = 协作者 { $name } 正在本机的另一个 DSH 中等待审批或答复{ $folder }。
peer-waits-there = 协作者 { $name } 正在 { $machine } 的 DSH 中等待审批或答复{ $folder }。

## DSH's commands, and !retry

no-conversation = 本房间还没有会话，请先发送 !new。
lacks-command = 此会话没有 /{ $name } 命令：它的预设或此 DSH 版本不提供。
needs-browser = /{ $name } 只能在浏览器中使用。
dsh-command-ran = DSH 已执行 /{ $name }。
dsh-command-failed = /{ $name } 未成功，原因见 DSH。
command-interrupted = 执行 /{ $name } 时 DSH 重启了，它可能没有完成，也没有重新执行。
rest-in-dsh = 其余内容在 DSH 中。
plan-on = 已开启计划模式。Agent 会先为你的下一条请求制定计划，经你批准再执行。发送 !plan off 可退出。
plan-off = 已退出计划模式。
goal-set = 目标已设定，最多 { $rounds } 轮。发送 !stop 可暂停。
goal-resumed = 目标继续进行。
round-of = 第 { $round } 轮，共 { $rounds } 轮
next-time = 下次 { $time }
a-schedule = 定时任务
goal-round = { $name }，第 { $round } 轮
rounds-over = 这是最后一轮。
goal-reached = 目标已达成。
goal-blocked = 目标受阻：{ $reason } 发送 !retry 可继续。
goal-out-of-rounds = { $rounds } 轮已用完，目标仍未达成。发送 !goal 可重新设定。
goal-halted = 目标已暂停。发送 !retry 可继续。
cap-reached = 本房间今天已用 { $used } 个 token，上限为 { $limit }。工作已停止，请求将等到午夜再处理。所有者可发送 !retry 再追加同样的额度。
stopped-at-cap = 已达到今天的 token 上限，工作已停止。所有者可发送 !retry 继续。
guests-at-cap = 访客今天的 token 额度已用完，请明天再问。
waits-for-tokens = 今天的 token 已用完。此请求将等到午夜，或等所有者发送 !retry。
tokens-granted = 今天已追加 { $tokens } 个 token。
status-cap = 今日上限：{ $limit }
needs-tokens = 今天的 token 已用完（!retry）
stalled = { $name } 已有 30 分钟没有任何动静。如需结束，请发送 !stop { $name }
turn-stalled = agent 已有 30 分钟没有任何动静。如需结束本轮，请发送 { $command }
outage = agent 约有 { $minutes } 分钟无法连接，现在正在补上。
nothing-to-retry = 没有可继续的工作。
permission-elsewhere = 只有房间里的其他成员都是所有者时，才能查看和设置权限。
preset-is = 当前权限是 { $preset }。请发送 !permission 加上以下之一：
    { $all }
preset-set = 此会话的权限已改为 { $preset }。
preset-not-set = 权限未更改。

## !away

away-on = 已进入离开状态。电脑上的会话提问或完成时，会在这里各有一个消息列。回来后请发送 !away off。
away-off = 欢迎回来。电脑上的会话不再带到这里。
away-ended = 本房间已不能再查看电脑上的会话，!away 已结束。
away-elsewhere = !away 只能在加密房间中使用，且其他成员都须是所有者。
needs-threads = 这需要房间开启 threads、关闭 approveSends，并把 reply 设为 final 或 stream。
from-desk = [{ $name }] 来自你的电脑，位于 { $folder }。在此消息列中回复即可继续。
taken-back = 此会话已回到电脑上继续。在这里发消息即可再次接手。

## Tasks

task-started = 已从 { $branch } 开始，副本中没有未提交或被忽略的文件。在这里发消息即可指挥它，也可以发送 !diff、!merge 或 !drop。
task-by-agent = Agent 发起了一个任务：{ $task }
task-waits = 这里已有 { $count } 个任务在运行，此任务正在排队。
task-rests = 空闲，尚未合并
task-in-thread = 任务需要自己的消息列，请在消息列之外发送 !task。
too-many-tasks = 本房间已有 20 个未结束的任务。请先合并或放弃一个。
no-such-task = 没有指明任务。请在任务的消息列中发送，或加上 !status 列出的名称。
task-busy = 该任务还在启动，或已在结束。
task-not-stopped = 任务未能完全停止，因此没有做任何更改。请重试。
task-over = 任务已结束，为它排队的消息不会得到回复。
task-dropped = 任务已结束，没有合并。
merged = 已合并到 { $branch }，提交为 { $commit }。没有推送，任务已结束。
kept-in-branch = 未合并的工作保留在 { $branches }。
kept-in-folder = 它的文件夹里还有未进入任何提交的文件，因此保留：{ $folder }
changed-files = { $count } 个文件有改动，+{ $added } −{ $deleted }
binary = 二进制
other-repositories = 子模块和其他仓库中的文件不会显示，也不会合并。
unchanged = 自上次提交以来没有改动。
task-unchanged = 任务没有任何改动。发送 !drop 可结束它。
how-to-merge = 发送 !merge 即可合并以上内容。
merge-again = 尚未合并。再次发送 !merge 即可合并以上内容。
changed-since = 任务停止前又有改动，因此没有合并。发送 !merge 可查看。
diff-too-large = 差异超过 8 MiB，无法显示。任务的工作只能用 !drop 保留为分支。
diff-not-posted = 差异未能完整发出，请重新发送。
git-missing = 这需要 git，但 DSH 找不到它。
no-repository = 这需要 git 仓库，但工作区不在任何仓库中。
no-commit = 任务要从一个提交开始，但仓库还没有提交。
detached = 任务要从一个分支开始，但工作区不在任何分支上。请先检出一个分支。
branch-gone = 任务起始的分支已不存在，因此没有合并。!drop 可把它的工作保留为分支。
branch-busy = 没有合并：工作区正在合并或变基，或该分支已在另一个文件夹中检出。
conflict = 没有合并，因为分支改动了相同的位置：{ $files }。请让任务解决冲突，然后再发送 !merge。
in-the-way = 没有合并，因为与你未提交的改动冲突：{ $files }。请先提交或暂存，再发送 !merge。
git-says = git 执行失败，没有做任何更改：{ $why }
git-failed = git 执行失败，没有做任何更改。原因见 DSH 的终端。
