! Calls every procedure of the Fortran module. The argument names the scene, and test_fortran.py checks its recording.
module scenes
    use, intrinsic :: iso_c_binding
    use warpclock
    implicit none

    interface
        subroutine launch(stream, spans) bind(C)
            import
            type(c_ptr), value :: stream
            integer(c_int), value :: spans
        end subroutine

        type(c_ptr) function new_stream() bind(C)
            import
        end function

        subroutine while_capturing(stream, calls) bind(C)
            import
            type(c_ptr), value :: stream
            type(c_funptr), value :: calls
        end subroutine
    end interface

    type(wclk_recorder) :: rec

contains

    subroutine ok(status)
        integer, intent(in) :: status

        if (status == WCLK_OK) return
        print "(a)", wclk_error_message()
        stop 1
    end subroutine

    subroutine refused(status, expected)
        integer, intent(in) :: status, expected

        print "(3a)", "<", wclk_error_message(), ">"
        if (status /= expected) stop 2
    end subroutine

    subroutine timers()
        character(40) :: path = "padded path.wclk", name
        type(c_ptr) :: stream
        integer(c_intptr_t) :: handle
        integer :: i

        stream = new_stream()
        handle = transfer(stream, handle)
        call ok(wclk_recorder_open(rec, path))
        call ok(wclk_host_begin(rec, "whole job   "))
        do i = 1, 3
            write (name, "(a, i0)") "step ", min(i, 2)
            call ok(wclk_host_begin(rec, name))
            call ok(wclk_host_end(rec, trim(name)))
        end do
        ! Each ends with another kind of handle than it began with, which fails unless both mean one stream. The timer
        ! on the default stream does not nest with the others, which fails if they mean that one.
        call ok(wclk_stream_begin(rec, 0, "default "))
        call ok(wclk_stream_begin(rec, stream, "pointer "))
        call ok(wclk_stream_begin(rec, handle, "integer"))
        call ok(wclk_stream_end(rec, c_null_ptr, "default"))
        call launch(stream, 5)
        call ok(wclk_stream_end(rec, stream, "integer "))
        call ok(wclk_stream_end(rec, handle, "pointer"))
        call ok(wclk_stream_begin(rec, c_null_ptr, "default"))
        call ok(wclk_stream_end(rec, 0, "default "))
        call ok(wclk_host_end(rec, "whole job"))
        call ok(wclk_recorder_close(rec))
    end subroutine

    subroutine pausing()
        call ok(wclk_recorder_open(rec))
        call launch(c_null_ptr, 1)
        call ok(wclk_recorder_drain(rec))
        call launch(c_null_ptr, 2)
        call ok(wclk_recorder_pause(rec))
        call launch(c_null_ptr, 4)
        call ok(wclk_recorder_resume(rec))
        call launch(c_null_ptr, 8)
        call ok(wclk_recorder_close(rec))
    end subroutine

    subroutine options()
        call ok(wclk_recorder_open(rec, "warps.wclk", arena_bytes=24 * 2_c_int64_t**20, warp_mask=2, &
                                   histograms_only=.false.))
        call launch_and_close()
        call ok(wclk_recorder_open(rec, "sample.wclk", sample_one_in=4))
        call launch_and_close()
        call ok(wclk_recorder_open(rec, "histograms.wclk", histograms_only=.true., live=.false.))
        call expect_file_before_close("histograms.wclk", .false.)
        call ok(wclk_recorder_open(rec, "live.wclk", live=.true.))
        call expect_file_before_close("live.wclk", .true.)
    end subroutine

    subroutine expect_file_before_close(path, expected)
        character(*), intent(in) :: path
        logical, intent(in) :: expected
        logical :: exists

        call launch(c_null_ptr, 1)
        call ok(wclk_recorder_drain(rec))
        inquire (file=path, exist=exists)
        if (exists .neqv. expected) stop 4
        call ok(wclk_recorder_close(rec))
    end subroutine

    subroutine launch_and_close()
        call launch(c_null_ptr, 1)
        call ok(wclk_recorder_close(rec))
    end subroutine

    subroutine mistakes()
        call refused(wclk_recorder_drain(rec), WCLK_ERR_ARGUMENT)
        call ok(wclk_recorder_open(rec))
        call ok(wclk_host_begin(rec, "begun"))
        call refused(wclk_host_end(rec, "ended"), WCLK_ERR_ARGUMENT)
        call ok(wclk_host_end(rec, "begun"))
        call ok(wclk_recorder_snapshot(rec))
        call while_capturing(new_stream(), c_funloc(close_too_early))
        call launch_and_close()
        call refused(wclk_host_begin(rec, "late"), WCLK_ERR_ARGUMENT)
        call ok(wclk_recorder_close(rec))
    end subroutine

    subroutine close_too_early() bind(C)
        call refused(wclk_recorder_close(rec), WCLK_ERR_CAPTURING)
    end subroutine
end module

program play
    use scenes
    implicit none
    character(16) :: scene

    call get_command_argument(1, scene)
    select case (scene)
    case ("timers")
        call timers()
    case ("pausing")
        call pausing()
    case ("options")
        call options()
    case ("mistakes")
        call mistakes()
    case default
        stop 3
    end select
end program
