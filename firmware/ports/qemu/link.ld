/* QEMU's MPS2 boards. The arena and the storage lie apart, in the 16 MB at 0x21000000. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 4M
}

ENTRY(on_reset)

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text*)
    *(.rodata*)
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : ALIGN(8) {
    data_start = .;
    *(.data*)
    data_end = .;
  } > RAM AT > FLASH
  data_source = LOADADDR(.data);
  .bss (NOLOAD) : ALIGN(8) {
    bss_start = .;
    *(.bss*)
    *(COMMON)
    bss_end = .;
  } > RAM
  end = .;
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
