@tool
extends VBoxContainer
## The buttons, the progress and the list of findings.

signal pressed(action: StringName)
signal finding_chosen(place: Dictionary)

const ACTIONS := {
	Bake = "Bake the open scene's light. You can go on working meanwhile.",
	Check = "Look for the places where light leaks in.",
	"Check Light" = "Take pictures of the light that Godot gives the scene, and compare them with the true light.",
	View = "Show the scene in Lighttight's viewer, where its rooms and looks can be edited.",
	Cancel = "Stop the bake or the check.",
}

var buttons := {}
var status := Label.new()
var staleness := Label.new()
var findings := Tree.new()
var plug_button := Button.new()
## The ID of the selected finding, if it is a crack that can be plugged.
var crack := ""

var _progress := ProgressBar.new()
var _message := RichTextLabel.new()
var _report := LinkButton.new()


func _init() -> void:
	name = "Lighttight"
	var row := HFlowContainer.new()
	for action: StringName in ACTIONS:
		var button := Button.new()
		button.text = action
		button.tooltip_text = ACTIONS[action]
		button.size_flags_horizontal = SIZE_EXPAND_FILL
		button.pressed.connect(pressed.emit.bind(action))
		buttons[action] = button
		row.add_child(button)
	_progress.max_value = 1.0
	for label: Label in [status, staleness]:
		label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		label.custom_minimum_size.x = 160
	findings.hide_root = true
	findings.allow_reselect = true
	findings.size_flags_vertical = SIZE_EXPAND_FILL
	findings.item_selected.connect(_on_selected)
	_message.selection_enabled = true
	_message.size_flags_vertical = SIZE_EXPAND_FILL
	_message.size_flags_stretch_ratio = 0.6
	plug_button.text = "Plug"
	plug_button.tooltip_text = "Add a small mesh that closes this crack."
	plug_button.pressed.connect(pressed.emit.bind(&"Plug"))
	_report.text = "Open the report, with its pictures"
	_report.visible = false
	for control: Control in [row, _progress, status, staleness, findings, _message, plug_button, _report]:
		control.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
		add_child(control)
	tell("")
	offer_plug("")
	show_stale(false)


func show_progress(stage: String, fraction: float) -> void:
	_set_busy(true)
	status.text = stage.left(1).to_upper() + stage.substr(1) + "..."
	_progress.value = fraction


## How the last job has ended.
func tell(text: String) -> void:
	_set_busy(false)
	status.text = text


func show_stale(is_stale: bool) -> void:
	staleness.text = "The scene has changed since its light was baked."
	staleness.visible = is_stale
	if is_inside_tree():
		staleness.add_theme_color_override("font_color", get_theme_color("warning_color", "Editor"))


## Each finding has a row for each of its places, under the names of its nodes. `report` is the path of their page.
func list(found: Array, warnings: PackedStringArray, report := "") -> void:
	offer_plug("")
	_report.visible = not report.is_empty()
	_report.uri = "file:///" + report.trim_prefix("/").uri_encode().replace("%2F", "/").replace("%3A", ":")
	findings.clear()
	_message.text = ""
	var top := findings.create_item()
	for finding: Dictionary in found:
		var title: String = finding.kind.replace("-", " ") + (" in " + finding.area if finding.area else "")
		var icon := "StatusSuccess" if "accepted" in finding else ("StatusError" if finding.severity == "error" else "StatusWarning")
		var others: Array = finding.get("places", []).slice(1)
		var worst := finding.duplicate()
		worst.crack = finding.id if finding.kind == "crack" and finding.severity == "error" and "accepted" not in finding else ""
		var elsewhere := others.map(func(other: Dictionary) -> String: return other.node)
		worst.nodes = finding.nodes.filter(func(node: String) -> bool: return node not in elsewhere or node == finding.places[0].node)
		var row := _add_row(top, title.left(1).to_upper() + title.substr(1), icon, worst)
		_add_row(row, ", ".join(worst.nodes), "", worst)
		for other: Dictionary in others:
			_add_row(row, other.node, "", other.merged({nodes = [other.node], message = finding.message, crack = worst.crack}))
	for warning in warnings:
		_add_row(top, warning, "NodeInfo", {message = warning})


func offer_plug(finding_id: String) -> void:
	crack = finding_id
	plug_button.visible = not crack.is_empty()


func _add_row(parent: TreeItem, text: String, icon: String, place: Dictionary) -> TreeItem:
	var row := findings.create_item(parent)
	row.set_text(0, text)
	row.set_metadata(0, place)
	if icon:
		row.set_icon(0, get_theme_icon(icon, "EditorIcons"))
	return row


func _on_selected() -> void:
	var place: Dictionary = findings.get_selected().get_metadata(0)
	_message.text = place.message
	offer_plug(place.get("crack", ""))
	if "position" in place:
		finding_chosen.emit(place)


func _set_busy(is_busy: bool) -> void:
	_progress.visible = is_busy
	plug_button.disabled = is_busy
	for action: StringName in buttons:
		buttons[action].visible = is_busy == (action == &"Cancel")
