wclk_unit_test(analysis analysis.c LIBRARIES wclk_views)
wclk_unit_test(change change.c LIBRARIES wclk_views)
wclk_unit_test(diff_memory diff_memory.c LIBRARIES wclk_views)
wclk_unit_test(sorter sorter.c LIBRARIES wclk_views)

add_executable(make_recording make_recording.c)
target_link_libraries(make_recording PRIVATE wclk_format)

function(wclk_cli_test name tests)
    wclk_python_test(cli_${name} "${tests}" MAKE_RECORDING=$<TARGET_FILE:make_recording>)
endfunction()

foreach(topic builds csv diff export live markers merge_with names report slicing timeline timers usage)
    wclk_cli_test(${topic} test_${topic})
endforeach()

wclk_cli_test(formats "test_formats.Report;test_formats.Diff;test_formats.Sched")
wclk_cli_test(formats_read_by_cmarkgfm test_formats.CmarkGfm)

# Each of these needs another project's reader, and is skipped without it.
foreach(reader CmarkGfm HdrHistogram Pandas Perfetto)
    string(TOLOWER ${reader} name)
    wclk_cli_test(read_by_${name} test_readers.${reader})
endforeach()
