! The recorder and the timers of <warpclock/warpclock.h>, which says what each call does. Every function but
! wclk_error_message returns a status. Trailing blanks are no part of a name or a path.
module warpclock
    use, intrinsic :: iso_c_binding
    implicit none
    private

    public :: wclk_recorder_open, wclk_recorder_drain, wclk_recorder_pause, wclk_recorder_resume
    public :: wclk_recorder_snapshot, wclk_recorder_close, wclk_error_message
    public :: wclk_stream_begin, wclk_stream_end, wclk_host_begin, wclk_host_end

    integer, parameter, public :: WCLK_OK = 0
    integer, parameter, public :: WCLK_DONE = 1
    integer, parameter, public :: WCLK_ERR_ARGUMENT = 2
    integer, parameter, public :: WCLK_ERR_MEMORY = 3
    integer, parameter, public :: WCLK_ERR_IO = 4
    integer, parameter, public :: WCLK_ERR_FORMAT = 5
    integer, parameter, public :: WCLK_ERR_VERSION = 6
    integer, parameter, public :: WCLK_ERR_LIMIT = 7
    integer, parameter, public :: WCLK_ERR_NO_GPU = 8
    integer, parameter, public :: WCLK_ERR_CUDA = 9
    integer, parameter, public :: WCLK_ERR_CAPTURING = 10
    integer, parameter, public :: WCLK_ERR_BUSY = 11
    integer, parameter, public :: WCLK_ERR_EMPTY = 12
    integer, parameter, public :: WCLK_ERR_FAULT = 13

    ! While it is not open, every call but open and close fails with WCLK_ERR_ARGUMENT.
    type, public :: wclk_recorder
        private
        type(c_ptr) :: handle = c_null_ptr
    end type

    ! A cudaStream_t is a c_ptr, or an integer that holds one. The 32-bit kind is for a plain 0, the default stream.
    interface wclk_stream_begin
        module procedure begin_on_pointer, begin_on_int64, begin_on_int32
    end interface
    interface wclk_stream_end
        module procedure end_on_pointer, end_on_int64, end_on_int32
    end interface

    integer(c_int64_t), parameter :: WCLK_RECORD_HISTOGRAMS_ONLY = 1
    integer(c_int64_t), parameter :: WCLK_RECORD_LIVE = 2

    type, bind(C) :: c_options
        integer(c_size_t) :: size = 0
        type(c_ptr) :: path = c_null_ptr
        integer(c_int64_t) :: arena_bytes = 0
        integer(c_int32_t) :: sample_one_in = 0
        integer(c_int32_t) :: warp_mask = 0
        integer(c_int64_t) :: flags = 0
    end type

    abstract interface
        integer(c_int) function recorder_call(rec) bind(C)
            import
            type(c_ptr), value :: rec
        end function

        integer(c_int) function stream_call(rec, stream, name) bind(C)
            import
            type(c_ptr), value :: rec, stream
            character(kind=c_char), intent(in) :: name(*)
        end function

        integer(c_int) function host_call(rec, name) bind(C)
            import
            type(c_ptr), value :: rec
            character(kind=c_char), intent(in) :: name(*)
        end function
    end interface

    procedure(recorder_call), bind(C, name="wclk_recorder_drain") :: c_drain
    procedure(recorder_call), bind(C, name="wclk_recorder_pause") :: c_pause
    procedure(recorder_call), bind(C, name="wclk_recorder_resume") :: c_resume
    procedure(recorder_call), bind(C, name="wclk_recorder_snapshot") :: c_snapshot
    procedure(recorder_call), bind(C, name="wclk_recorder_close") :: c_close
    procedure(stream_call), bind(C, name="wclk_stream_begin") :: c_stream_begin
    procedure(stream_call), bind(C, name="wclk_stream_end") :: c_stream_end
    procedure(host_call), bind(C, name="wclk_host_begin") :: c_host_begin
    procedure(host_call), bind(C, name="wclk_host_end") :: c_host_end

    interface
        integer(c_int) function c_open(rec, options) bind(C, name="wclk_recorder_open")
            import
            type(c_ptr), intent(out) :: rec
            type(c_options), intent(in) :: options
        end function

        type(c_ptr) function c_error_message() bind(C, name="wclk_error_message")
            import
        end function

        integer(c_size_t) function c_strlen(text) bind(C, name="strlen")
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    ! What threads may share is `recursive`, without which a compiler may keep its variables in static memory.

    ! An absent argument has the default of its field or flag in wclk_recorder_options.
    recursive integer function wclk_recorder_open(rec, path, arena_bytes, sample_one_in, warp_mask, histograms_only, &
                                                  live) result(status)
        type(wclk_recorder), intent(out) :: rec
        character(*), intent(in), optional :: path
        integer(c_int64_t), intent(in), optional :: arena_bytes
        integer(c_int32_t), intent(in), optional :: sample_one_in, warp_mask
        logical, intent(in), optional :: histograms_only, live
        type(c_options) :: options
        character(kind=c_char), allocatable, target :: c_path(:)

        options%size = c_sizeof(options)
        if (present(path)) then
            allocate (c_path(len_trim(path) + 1))
            call terminate(path, c_path)
            options%path = c_loc(c_path)
        end if
        if (present(arena_bytes)) options%arena_bytes = arena_bytes
        if (present(sample_one_in)) options%sample_one_in = sample_one_in
        if (present(warp_mask)) options%warp_mask = warp_mask
        options%flags = ior(flag_if(histograms_only, WCLK_RECORD_HISTOGRAMS_ONLY), flag_if(live, WCLK_RECORD_LIVE))
        status = c_open(rec%handle, options)
    end function

    recursive integer function wclk_recorder_drain(rec) result(status)
        type(wclk_recorder), intent(in) :: rec
        status = c_drain(rec%handle)
    end function

    recursive integer function wclk_recorder_pause(rec) result(status)
        type(wclk_recorder), intent(in) :: rec
        status = c_pause(rec%handle)
    end function

    recursive integer function wclk_recorder_resume(rec) result(status)
        type(wclk_recorder), intent(in) :: rec
        status = c_resume(rec%handle)
    end function

    recursive integer function wclk_recorder_snapshot(rec) result(status)
        type(wclk_recorder), intent(in) :: rec
        status = c_snapshot(rec%handle)
    end function

    recursive integer function wclk_recorder_close(rec) result(status)
        type(wclk_recorder), intent(inout) :: rec
        status = c_close(rec%handle)
        if (status /= WCLK_ERR_CAPTURING) rec%handle = c_null_ptr
    end function

    ! Why this thread's latest failed call failed.
    recursive function wclk_error_message() result(message)
        character(:), allocatable :: message
        character(kind=c_char), pointer :: characters(:)
        type(c_ptr) :: text

        text = c_error_message()
        call c_f_pointer(text, characters, [c_strlen(text)])
        allocate (character(size(characters)) :: message)
        message = transfer(characters, message)
    end function

    recursive integer function wclk_host_begin(rec, name) result(status)
        type(wclk_recorder), intent(in) :: rec
        character(*), intent(in) :: name
        status = on_host(c_host_begin, rec, name)
    end function

    recursive integer function wclk_host_end(rec, name) result(status)
        type(wclk_recorder), intent(in) :: rec
        character(*), intent(in) :: name
        status = on_host(c_host_end, rec, name)
    end function

    recursive integer function begin_on_pointer(rec, stream, name) result(status)
        type(wclk_recorder), intent(in) :: rec
        type(c_ptr), intent(in) :: stream
        character(*), intent(in) :: name
        status = on_stream(c_stream_begin, rec, stream, name)
    end function

    recursive integer function end_on_pointer(rec, stream, name) result(status)
        type(wclk_recorder), intent(in) :: rec
        type(c_ptr), intent(in) :: stream
        character(*), intent(in) :: name
        status = on_stream(c_stream_end, rec, stream, name)
    end function

    recursive integer function begin_on_int64(rec, stream, name) result(status)
        type(wclk_recorder), intent(in) :: rec
        integer(c_int64_t), intent(in) :: stream
        character(*), intent(in) :: name
        status = begin_on_pointer(rec, transfer(stream, c_null_ptr), name)
    end function

    recursive integer function end_on_int64(rec, stream, name) result(status)
        type(wclk_recorder), intent(in) :: rec
        integer(c_int64_t), intent(in) :: stream
        character(*), intent(in) :: name
        status = end_on_pointer(rec, transfer(stream, c_null_ptr), name)
    end function

    recursive integer function begin_on_int32(rec, stream, name) result(status)
        type(wclk_recorder), intent(in) :: rec
        integer(c_int32_t), intent(in) :: stream
        character(*), intent(in) :: name
        status = begin_on_int64(rec, int(stream, c_int64_t), name)
    end function

    recursive integer function end_on_int32(rec, stream, name) result(status)
        type(wclk_recorder), intent(in) :: rec
        integer(c_int32_t), intent(in) :: stream
        character(*), intent(in) :: name
        status = end_on_int64(rec, int(stream, c_int64_t), name)
    end function

    recursive integer function on_host(timer, rec, name) result(status)
        procedure(host_call) :: timer
        type(wclk_recorder), intent(in) :: rec
        character(*), intent(in) :: name
        ! A scalar, for gfortran puts an automatic array on the heap, as it does trim(name) // c_null_char.
        character(len_trim(name) + 1, c_char) :: c_name

        call terminate(name, c_name)
        status = timer(rec%handle, c_name)
    end function

    recursive integer function on_stream(timer, rec, stream, name) result(status)
        procedure(stream_call) :: timer
        type(wclk_recorder), intent(in) :: rec
        type(c_ptr), intent(in) :: stream
        character(*), intent(in) :: name
        character(len_trim(name) + 1, c_char) :: c_name

        call terminate(name, c_name)
        status = timer(rec%handle, stream, c_name)
    end function

    ! `c_text` has room for len_trim(text) + 1 characters.
    recursive subroutine terminate(text, c_text)
        character(*), intent(in) :: text
        character(kind=c_char), intent(out) :: c_text(*)
        integer :: i, length

        length = len_trim(text)
        do i = 1, length
            c_text(i) = text(i:i)
        end do
        c_text(length + 1) = c_null_char
    end subroutine

    recursive integer(c_int64_t) function flag_if(switch, flag) result(flags)
        logical, intent(in), optional :: switch
        integer(c_int64_t), intent(in) :: flag

        flags = 0
        if (present(switch)) flags = merge(flag, flags, switch)
    end function
end module
