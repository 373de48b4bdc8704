@tool
extends RefCounted
## Checks a scene's light and quits, when the editor is started with `-- --check-light=res://game.tscn`.

const Job := preload("job.gd")

const FLAG := "--check-light"
## Each goes to `lighttight shots` as it is.
const SHOTS_FLAGS: Array[String] = ["--count", "--size", "--shows"]
const FOUND_ERRORS := 1
const BAD_INPUT := 2


static func is_asked_for() -> bool:
	return Array(OS.get_cmdline_user_args()).any(func(word: String) -> bool: return word.get_slice("=", 0) == FLAG)


## Gives the exit status. `job_for` makes the Job of an open scene.
static func run(job_for: Callable) -> int:
	var scene_path := ""
	var folder := ""
	var flags := []
	for word in OS.get_cmdline_user_args():
		var flag := word.get_slice("=", 0)
		var value := word.trim_prefix(flag).trim_prefix("=")
		if flag == FLAG:
			scene_path = ProjectSettings.localize_path(value)
		elif flag == "--output":
			folder = ProjectSettings.globalize_path(ProjectSettings.localize_path(value))
		elif flag in SHOTS_FLAGS:
			flags.append(word)
		else:
			return _fail("%s is none of --output, %s." % [word, ", ".join(SHOTS_FLAGS)])

	await EditorInterface.get_resource_filesystem().sources_changed  # once all is imported
	await Engine.get_main_loop().process_frame
	if ResourceLoader.exists(scene_path, "PackedScene"):
		EditorInterface.open_scene_from_path(scene_path)
		await Engine.get_main_loop().process_frame
	var scene := EditorInterface.get_edited_scene_root()
	if not scene or scene.scene_file_path != scene_path:
		return _fail("Cannot open the scene '%s'. Give %s=res://game.tscn." % [scene_path, FLAG])
	# A sky has no light to read until it has been drawn. After that, the level is drawn for the shots alone.
	EditorInterface.set_main_screen_editor("3D")
	await Engine.get_main_loop().process_frame
	RenderingServer.force_draw()
	EditorInterface.set_main_screen_editor("Script")

	var job: Job = job_for.call(scene)
	folder = folder if folder else Job.shots_folder(scene_path)
	var findings := await job.check_light(folder, flags)
	for warning in job.warnings:
		printerr("warning: ", warning)
	if job.error:
		return _fail(job.error)
	var errors := 0
	for finding: Dictionary in findings:
		var standing: String = "accepted" if "accepted" in finding else finding.severity
		errors += int(standing == "error")
		print("%s: %s: %s" % [standing, finding.kind, finding.message])
	print("Errors: %d. The report is %s." % [errors, folder.path_join("report/index.html")])
	return FOUND_ERRORS if errors else 0


static func _fail(message: String) -> int:
	printerr("error: ", message)
	return BAD_INPUT
